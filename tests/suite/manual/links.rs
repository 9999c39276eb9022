//! Relative links and anchors in Markdown, and paths of pages in all other files.

use std::path::Path;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{is_markdown, repository, text_files};

fn parse(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES)
}

/// The anchors that GitHub gives to the headings.
fn anchors(markdown: &str) -> Vec<String> {
    let mut anchors = Vec::new();
    let mut heading = String::new();
    for event in parse(markdown) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading += &text,
            Event::End(TagEnd::Heading(_)) => {
                let mut anchor = heading.to_lowercase().replace(' ', "-");
                anchor.retain(|it| it.is_alphanumeric() || it == '-' || it == '_');
                anchors.push(anchor);
            }
            _ => {}
        }
    }
    anchors
}

fn relative_links(markdown: &str) -> Vec<String> {
    let mut links = Vec::new();
    for event in parse(markdown) {
        if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            && !dest_url.contains("://")
        {
            links.push(dest_url.into_string());
        }
    }
    links
}

/// The paths of pages that a comment, a help text or a script names, from the repository's root.
fn named_pages(text: &str) -> Vec<String> {
    let mut pages = Vec::new();
    for (start, _) in text.match_indices("docs/") {
        let is_in_path = |it: char| it.is_ascii_alphanumeric() || "/-_.#".contains(it);
        let word = text[start..].split(|it| !is_in_path(it)).next().unwrap();
        if word.contains(".md") {
            pages.push(word.trim_end_matches('.').to_owned());
        }
    }
    pages
}

fn resolves(link: &str, file: &Path, folder: &Path) -> bool {
    let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if path.is_empty() { file.to_owned() } else { folder.join(path) };
    if anchor.is_empty() {
        return target.exists();
    }
    let text = std::fs::read_to_string(target).unwrap_or_default();
    anchors(&text).iter().any(|it| it == anchor)
}

/// Each broken link under `root`, as `FILE: LINK`.
fn broken_links(root: &Path) -> Vec<String> {
    let mut broken = Vec::new();
    for (file, text) in text_files(root) {
        let name = file.strip_prefix(root).unwrap().display();
        if is_markdown(&file) {
            for link in relative_links(&text) {
                if !resolves(&link, &file, file.parent().unwrap()) {
                    broken.push(format!("{name}: {link}"));
                }
            }
        } else {
            for page in named_pages(&text) {
                if !resolves(&page, &file, root) {
                    broken.push(format!("{name}: {page}"));
                }
            }
        }
    }
    broken
}

#[test]
fn every_link_and_anchor_resolves() {
    let broken = broken_links(repository());
    assert!(broken.is_empty(), "broken links:\n{}", broken.join("\n"));
}

#[test]
fn broken_links_are_found() {
    // The folder's name is kept apart, or the test above would find the paths in this file.
    let docs = "docs";
    let page = "# Using `-O`, safely\n\n```sh\n# A comment\n[not a link](none.md)\n```\n";
    let readme = format!(
        "# Top\n[good](#top) [good]({docs}/a.md#using--o-safely) [good](https://example.com)\n\n\
        | A table |\n|---|\n| [bad](#bottom) |\n\n[bad]({docs}/a.md#a-comment) ![bad](a.png)"
    );
    let source = format!("// See `{docs}/a.md`, and {docs}/gone.md.");

    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    std::fs::create_dir(root.join(docs)).unwrap();
    std::fs::write(root.join(docs).join("a.md"), page).unwrap();
    std::fs::write(root.join("README.md"), readme).unwrap();
    std::fs::write(root.join("lib.rs"), source).unwrap();
    let expected = [
        "README.md: #bottom".to_owned(),
        format!("README.md: {docs}/a.md#a-comment"),
        "README.md: a.png".to_owned(),
        format!("lib.rs: {docs}/gone.md"),
    ];
    assert_eq!(broken_links(root), expected);
}
