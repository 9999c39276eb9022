//! Expands a generic declaration into plain ones.

/// The families of one `@for`, which vary together: a name for each column, and a row for each
/// choice.
struct Table {
    names: Vec<String>,
    rows: Vec<Vec<String>>,
}

/// The prefixes that the `g` of `gvec4` and `gsampler2D` stands for.
const TEXEL_PREFIXES: [&str; 3] = ["", "i", "u"];
const TEXEL_GENERIC: [&str; 5] = ["vec4", "sampler", "texture", "image", "subpassInput"];

/// Every `@for` so far. A later one hides an earlier one's names.
#[derive(Default)]
pub struct Families(Vec<Table>);

impl Families {
    /// Takes `name name... | member member... | member member...`.
    pub fn define(&mut self, tokens: &[&str]) -> Result<(), String> {
        let mut rows = tokens
            .split(|&token| token == "|")
            .map(|row| row.iter().map(|&it| it.to_owned()).collect());
        let table = Table { names: rows.next().unwrap_or_default(), rows: rows.collect() };
        if table.rows.iter().any(|row| row.len() != table.names.len()) {
            return Err("each row needs one member for each family".to_owned());
        }
        self.0.push(table);
        Ok(())
    }

    /// What `tokens` stands for: each choice of members, without and with the part in `[, ...]`.
    pub fn expand(&self, tokens: Vec<String>) -> Vec<Vec<String>> {
        let choices = self
            .choose_members(&tokens)
            .or_else(|| choose_texel(&tokens))
            .or_else(|| choose_option(&tokens));
        match choices {
            Some(choices) => choices.into_iter().flat_map(|choice| self.expand(choice)).collect(),
            None => vec![tokens],
        }
    }

    /// A member may be a family of an earlier table, so the latest table goes first.
    fn choose_members(&self, tokens: &[String]) -> Option<Vec<Vec<String>>> {
        let table =
            self.0.iter().rfind(|table| table.names.iter().any(|name| tokens.contains(name)))?;
        let member = |row: &[String], token: &String| {
            table
                .names
                .iter()
                .position(|name| name == token)
                .map_or(token, |column| &row[column])
                .clone()
        };
        Some(
            table
                .rows
                .iter()
                .map(|row| tokens.iter().map(|token| member(row, token)).collect())
                .collect(),
        )
    }
}

fn choose_texel(tokens: &[String]) -> Option<Vec<Vec<String>>> {
    fn stem(token: &str) -> Option<&str> {
        token
            .strip_prefix('g')
            .filter(|stem| TEXEL_GENERIC.iter().any(|generic| stem.starts_with(generic)))
    }
    tokens.iter().find_map(|token| stem(token))?;
    let member = |prefix: &str, token: &String| {
        stem(token).map_or(token.clone(), |stem| format!("{prefix}{stem}"))
    };
    Some(
        TEXEL_PREFIXES
            .iter()
            .map(|prefix| tokens.iter().map(|token| member(prefix, token)).collect())
            .collect(),
    )
}

fn choose_option(tokens: &[String]) -> Option<Vec<Vec<String>>> {
    let open = tokens.windows(2).position(|pair| pair == ["[", ","])?;
    let close = tokens.iter().rposition(|token| token == "]")?;
    let before = &tokens[..open];
    let option = &tokens[open + 1..close];
    let after = &tokens[close + 1..];
    Some(vec![[before, after].concat(), [before, option, after].concat()])
}
