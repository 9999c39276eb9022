//! Identifiers for the names of files, macros and variables.

use hashbrown::HashMap;

/// The identifiers of one scope.
#[derive(Default)]
pub struct Scope {
    /// Each that is taken, with how often it has been asked for.
    taken: HashMap<String, usize>,
}

impl Scope {
    pub fn has(&self, identifier: &str) -> bool {
        self.taken.contains_key(identifier)
    }

    /// Takes `wanted`, with as many `_` after it as make it new.
    pub fn claim(&mut self, mut wanted: String) -> String {
        while self.taken.insert(wanted.clone(), 1).is_some() {
            wanted.push('_');
        }
        wanted
    }

    /// Takes `wanted`, or else `wanted_2`, `wanted_3` and so on. A build may have thousands of
    /// structs of one name.
    pub fn claim_numbered(&mut self, wanted: &str) -> String {
        let count = self.taken.entry_ref(wanted).or_insert(0);
        *count += 1;
        match *count {
            1 => wanted.into(),
            number => self.claim(format!("{wanted}_{number}")),
        }
    }
}

/// `name` in snake case, starting with a letter.
pub fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    let mut previous = ' ';
    for letter in name.chars() {
        if letter.is_ascii_alphanumeric() {
            let starts_word = !previous.is_ascii_alphanumeric()
                || (previous.is_ascii_lowercase() && letter.is_ascii_uppercase());
            if starts_word && !snake.is_empty() {
                snake.push('_');
            }
            snake.push(letter.to_ascii_lowercase());
        }
        previous = letter;
    }
    if !snake.starts_with(|first: char| first.is_ascii_alphabetic()) {
        snake.insert(0, 'n');
    }
    snake
}

/// `name` with its first letter in upper case.
pub fn capitalized(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

/// Whether `name` is among the words of `list`.
pub fn is_listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|word| word == name)
}
