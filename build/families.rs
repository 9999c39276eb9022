//! Expands a generic declaration into plain ones.

type Tokens = Vec<String>;

/// The families of one `@for`, which vary together: a name for each column, and a row for each
/// choice.
struct Table {
    names: Vec<String>,
    rows: Vec<Vec<String>>,
}

/// The prefixes that the `g` of `gvec4` and `gsampler2D` stands for.
const TEXEL_PREFIXES: [&str; 3] = ["", "i", "u"];
const TEXEL_GENERIC: [&str; 7] =
    ["vec4", "sampler", "texture", "image", "subpassInput", "attachment", "pixelLocal"];

/// Every `@for` in force. A later one hides an earlier one's names.
#[derive(Default)]
pub struct Families {
    tables: Vec<Table>,
    /// How many of them outlast their file.
    shared: usize,
}

impl Families {
    /// Lets all later files use the tables so far.
    pub fn share(&mut self) {
        self.shared = self.tables.len();
    }

    /// Drops the tables of the file that has ended, whose names could capture those of parameters.
    pub fn end_file(&mut self) {
        self.tables.truncate(self.shared);
    }

    /// Reads `name name... | member member... | member member...`.
    pub fn define(&mut self, tokens: &[&str]) -> Result<(), String> {
        let mut rows = tokens.split(|&token| token == "|").map(to_owned);
        let names = rows.next().unwrap_or_default();
        let table = Table { names, rows: rows.collect() };
        if table.rows.iter().any(|row| row.len() != table.names.len()) {
            return Err("each row needs one member for each family".to_owned());
        }
        self.tables.push(table);
        Ok(())
    }

    /// The declarations that `tokens` stands for: one for each choice of members, without and with
    /// the optional part in `[, ...]`.
    pub fn expand(&self, tokens: &[&str]) -> Vec<Tokens> {
        let mut plain = Vec::new();
        self.expand_into(to_owned(tokens), &mut plain);
        plain
    }

    fn expand_into(&self, tokens: Tokens, plain: &mut Vec<Tokens>) {
        let choices = self
            .choose_members(&tokens)
            .or_else(|| choose_texel(&tokens))
            .or_else(|| choose_option(&tokens));
        let Some(choices) = choices else { return plain.push(tokens) };
        for choice in choices {
            self.expand_into(choice, plain);
        }
    }

    /// A member may be a family of an earlier table, so the latest table goes first.
    fn choose_members(&self, tokens: &[String]) -> Option<Vec<Tokens>> {
        let is_used = |table: &&Table| table.names.iter().any(|name| tokens.contains(name));
        let table = self.tables.iter().rfind(is_used)?;
        let mut choices = Vec::new();
        for row in &table.rows {
            let mut choice = tokens.to_vec();
            for token in &mut choice {
                if let Some(column) = table.names.iter().position(|name| name == token) {
                    token.clone_from(&row[column]);
                }
            }
            choices.push(choice);
        }
        Some(choices)
    }
}

/// Whether `prototype` is for a `vecN`, or else for vectors of four components while `all` has it
/// for two and three too.
pub fn is_for_every_length(prototype: &[String], all: &[Tokens]) -> bool {
    let has_length = |length: &str| {
        let resized: Tokens = prototype.iter().map(|token| token.replace("vec4", length)).collect();
        resized != prototype && all.contains(&resized)
    };
    prototype.iter().any(|token| token.ends_with("vecN"))
        || has_length("vec2") && has_length("vec3")
}

fn to_owned(tokens: &[&str]) -> Tokens {
    tokens.iter().map(|&token| token.to_owned()).collect()
}

/// `token` less its `g`, if it is a generic type such as `gvec4`.
fn texel_stem(token: &str) -> Option<&str> {
    let stem = token.strip_prefix('g')?;
    TEXEL_GENERIC.iter().any(|generic| stem.starts_with(generic)).then_some(stem)
}

fn choose_texel(tokens: &[String]) -> Option<Vec<Tokens>> {
    if tokens.iter().all(|token| texel_stem(token).is_none()) {
        return None;
    }
    let mut choices = Vec::new();
    for prefix in TEXEL_PREFIXES {
        let mut choice = tokens.to_vec();
        for token in &mut choice {
            if let Some(stem) = texel_stem(token) {
                *token = format!("{prefix}{stem}");
            }
        }
        choices.push(choice);
    }
    Some(choices)
}

fn choose_option(tokens: &[String]) -> Option<Vec<Tokens>> {
    let open = tokens.windows(2).position(|pair| pair == ["[", ","])?;
    let close = tokens.iter().rposition(|token| token == "]")?;
    let before = &tokens[..open];
    let option = &tokens[open + 1..close];
    let after = &tokens[close + 1..];
    Some(vec![[before, after].concat(), [before, option, after].concat()])
}
