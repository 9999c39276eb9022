//! Functions that a writer defines in the target's own language, where GLSL could not say them.

/// The functions of one shader so far.
#[derive(Default)]
pub(in crate::back) struct Helpers {
    /// The name of each, and all of its text but that.
    defined: Vec<(String, String)>,
    text: String,
}

impl Helpers {
    /// The name of the function that returns `result` and has the parameters and body in `rest`.
    pub fn name(&mut self, stem: &str, result: &str, rest: &str) -> &str {
        let key = format!("{stem} {result} {rest}");
        let position =
            self.defined.iter().position(|(_, other)| *other == key).unwrap_or_else(|| {
                let name = format!("cf_2{stem}_{}", self.defined.len());
                let separator = if self.text.is_empty() { "" } else { "\n" };
                self.text += &format!("{separator}{result} {name}{rest}\n");
                self.defined.push((name, key));
                self.defined.len() - 1
            });
        &self.defined[position].0
    }

    /// Their definitions.
    pub fn text(&self) -> &str {
        &self.text
    }
}
