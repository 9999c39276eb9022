//! Reads a profile file. Each line is a keyword, and then values with commas between.

use std::io;
use std::path::Path;

use hashbrown::HashSet;

use super::strings::parse_number;
use super::{APIS, Action, Condition, Entry, Os, Profiles, Range, Subject, parse_vendor_id};
use crate::diagnostic::{
    Diagnostic, Report, Result, SourceFile, Sources, Span, codes, did_you_mean,
};
use crate::pipeline::passes;
use crate::tree_util::Rules;

const KEYWORDS: [&str; 15] = [
    "driver",
    "fix",
    "api",
    "os",
    "vendor-id",
    "is",
    "not",
    "has",
    "lacks",
    "number",
    "version",
    "gl-version",
    "enable",
    "disable",
    "rules",
];

/// The entries of the one file in `sources`, which follows those that have given `earlier`.
pub(super) fn entries(
    sources: &Sources,
    earlier: &[Entry],
    mut read: impl FnMut(&str) -> io::Result<String>,
) -> Result<Vec<Entry>, Report> {
    let file = &sources.files()[0];
    let mut parser = Parser::new(file, earlier);
    let report = |error| Report::new(sources, [error]).or_code(codes::SETTINGS_FILE);
    parser.file().map_err(report)?;
    for (entry, written) in std::mem::take(&mut parser.rule_files) {
        let path = Path::new(&*file.name).with_file_name(written).to_string_lossy().into_owned();
        let unreadable = |why| report(parser.error(written, format!("cannot read {path}: {why}")));
        let text = read(&path).map_err(unreadable)?;
        let rules = Rules::parse(&path, &text)?;
        parser.entries[entry].actions.push(Action::Rules(path, rules));
    }
    for entry in &parser.entries {
        if matches!(entry.subject, Subject::Fix(_)) && entry.actions.is_empty() {
            let message = "this fix has no `enable`, `disable` or `rules`";
            return Err(report(Diagnostic::error(entry.span, message)));
        }
    }
    Ok(parser.entries)
}

struct Parser<'a> {
    file: &'a SourceFile,
    entries: Vec<Entry>,
    drivers: HashSet<&'a str>,
    passes: Vec<&'static str>,
    /// Each with the position of its entry.
    rule_files: Vec<(usize, &'a str)>,
}

impl<'a> Parser<'a> {
    fn new(file: &'a SourceFile, earlier: &'a [Entry]) -> Self {
        let mut passes: Vec<&str> = passes::all().iter().map(|pass| pass.name).collect();
        passes.extend(passes::RETIRED);
        let mut drivers = HashSet::new();
        for entry in earlier {
            if let Subject::Driver(name) = &entry.subject {
                drivers.insert(name.as_str());
            }
        }
        Self { file, entries: Vec::new(), drivers, passes, rule_files: Vec::new() }
    }

    fn file(&mut self) -> Result<()> {
        let text: &'a str = &self.file.text;
        let lines = text.lines().map(str::trim);
        let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
        self.format(lines.next().unwrap_or(&text[..0]))?;
        lines.try_for_each(|line| self.line(line))
    }

    /// Where `part`, a slice of the file, stands.
    fn span(&self, part: &str) -> Span {
        let start =
            self.file.start + (part.as_ptr().addr() - self.file.text.as_ptr().addr()) as u32;
        Span { start, end: start + part.len() as u32 }
    }

    fn error(&self, part: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span(part), message)
    }

    fn format(&self, line: &str) -> Result<()> {
        let format = Profiles::FORMAT;
        let Some(number) = line.strip_prefix("format ").map(str::trim) else {
            return Err(self.error(line, format!("a profile file starts with `format {format}`")));
        };
        if number.parse() != Ok(format) {
            return Err(self.error(number, format!("this release reads only format {format}")));
        }
        Ok(())
    }

    /// The one of `names` that is `word`.
    fn choose<'n>(
        &self,
        what: &str,
        word: &str,
        names: impl IntoIterator<Item = &'n str> + Clone,
    ) -> Result<&'n str> {
        names.clone().into_iter().find(|&name| name == word).ok_or_else(|| {
            let error = self.error(word, format!("there is no {what} `{word}`"));
            did_you_mean(word, names).into_iter().fold(error, Diagnostic::with_note)
        })
    }

    fn line(&mut self, line: &'a str) -> Result<()> {
        let (keyword, rest) = line.split_at(line.find(char::is_whitespace).unwrap_or(line.len()));
        self.choose("keyword", keyword, KEYWORDS)?;
        let rest = rest.trim();
        let values: Vec<&str> = rest.split(',').map(str::trim).collect();
        if values.contains(&"") {
            return Err(self.error(line, format!("`{keyword}` lacks a value")));
        }
        let subject = match keyword {
            "driver" => {
                self.drivers.insert(rest);
                Subject::Driver(rest.into())
            }
            "fix" => Subject::Fix(rest.into()),
            _ => return self.detail(keyword, &values),
        };
        self.entries.push(Entry {
            subject,
            conditions: Vec::new(),
            actions: Vec::new(),
            span: self.span(line),
        });
        Ok(())
    }

    /// A line that belongs to the entry above it.
    fn detail(&mut self, keyword: &str, values: &[&'a str]) -> Result<()> {
        let Some(last) = self.entries.len().checked_sub(1) else {
            return Err(
                self.error(keyword, format!("`{keyword}` must follow a `driver` or a `fix`"))
            );
        };
        match keyword {
            "enable" | "disable" | "rules"
                if !matches!(self.entries[last].subject, Subject::Fix(_)) =>
            {
                return Err(self.error(keyword, format!("`{keyword}` belongs in a `fix`")));
            }
            "rules" => self.rule_files.extend(values.iter().map(|&path| (last, path))),
            "enable" | "disable" => {
                let passes =
                    each(values, |name| self.choose("pass", name, self.passes.iter().copied()))?;
                let action = if keyword == "enable" { Action::Enable } else { Action::Disable };
                self.entries[last].actions.extend(passes.into_iter().map(action));
            }
            _ => {
                let condition = self.condition(keyword, values)?;
                self.entries[last].conditions.push(condition);
            }
        }
        Ok(())
    }

    fn condition(&self, keyword: &str, values: &[&str]) -> Result<Condition> {
        let ranges = |values: &[&str]| each(values, |value| self.range(value));
        let words = || values.iter().map(|&word| word.to_owned()).collect();
        let drivers = || each(values, |name| self.driver(name));
        let system = |name: &str| {
            self.choose("system", name, Os::ALL.iter().map(|os| os.name())).map(Os::from_name)
        };
        let vendor_id = |text: &str| parse_vendor_id(text).map_err(|why| self.error(text, why));
        Ok(match keyword {
            "api" => Condition::Api(each(values, |name| self.choose("API", name, APIS))?),
            "os" => Condition::Os(each(values, system)?.into_iter().flatten().collect()),
            "vendor-id" => Condition::VendorId(each(values, vendor_id)?),
            "is" => Condition::Is(drivers()?),
            "not" => Condition::Not(Box::new(Condition::Is(drivers()?))),
            "has" => Condition::Has(words()),
            "lacks" => Condition::Not(Box::new(Condition::Has(words()))),
            "version" => Condition::Version(ranges(values)?),
            "gl-version" => Condition::GlVersion(ranges(values)?),
            _ if values.len() > 1 => {
                Condition::NumberAfter(values[0].into(), ranges(&values[1..])?)
            }
            _ => {
                return Err(self
                    .error(values[0], "expected a word and a range, such as `Adreno, 500..700`"));
            }
        })
    }

    fn driver(&self, name: &str) -> Result<String> {
        if !self.drivers.contains(name) {
            // The suggestion must not depend on the order of the hash set.
            let mut known: Vec<&str> = self.drivers.iter().copied().collect();
            tiny_sort::unstable::sort(&mut known);
            self.choose("driver", name, known)?;
        }
        Ok(name.to_owned())
    }

    fn range(&self, text: &str) -> Result<Range> {
        let bound = |text: &str, open: u32| {
            if text.is_empty() { Some(vec![open]) } else { parse_number(text) }
        };
        let range = text
            .split_once("..")
            .and_then(|(start, end)| Some(bound(start, 0)?..bound(end, u32::MAX)?));
        let expected =
            || self.error(text, "expected a range, such as `364..397.31`, `..430` or `535..`");
        range.filter(|range| !range.is_empty()).ok_or_else(expected)
    }
}

fn each<T>(values: &[&str], parse: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
    values.iter().map(|value| parse(value)).collect()
}
