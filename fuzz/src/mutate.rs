//! Edits by token. Most edits by byte end in the lexer, and never reach a pass.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use chamfer::Extension;
use fastrand::Rng;

use crate::input::{CHOICES, Input, SEPARATOR};

/// Words of one kind stand near each other in these.
const TABLES: &[&str] = &[
    include_str!("../../shaders/builtins/words.glsl"),
    include_str!("../../shaders/builtins/variables.glsl"),
    include_str!("../../shaders/builtins/math.glsl"),
    include_str!("../../shaders/builtins/texture.glsl"),
    include_str!("../../shaders/builtins/memory.glsl"),
    include_str!("../../shaders/builtins/invocation.glsl"),
    include_str!("../../shaders/builtins/compatibility.glsl"),
    include_str!("../../shaders/builtins/cooperative.glsl"),
    include_str!("../../shaders/builtins/memory_model.glsl"),
    include_str!("../../shaders/builtins/mesh.glsl"),
    include_str!("../../shaders/builtins/mobile.glsl"),
    include_str!("../../shaders/builtins/ray.glsl"),
    include_str!("../../src/tree/layout_key.rs"),
    "define undef ifdef ifndef elif endif error pragma extension version line include defined \
     __LINE__ __FILE__",
    "0 1 2 3 4 16 31 32 255 65536 2147483647 2147483648 4294967295u 0u 1u 0x80000000 1e39 1e308lf",
    "100 300 310 320 110 120 130 140 150 330 400 420 430 450 460",
    "+ - * / % & | ^ < > = ! ~ , ? : ; ( ) [ ] { } . # $ \\ \"",
];

/// What may stand in the place of the word `@`.
const WRAPPERS: &str = "\
    @[0] @[2] @[] @[2][3] @[65536] @[2147483647] @[@] @.x @.yx @.length() (@) -@ !@ @++ --@ \
    (@,@) (@=@) (@+=@) @*@ @/@ @%@ @<<@ @==@ @&&@ @||@ (true?@:@) (@==@?@:@) float(@) int(@) \
    uint(@) bool(@) vec4(@) mat2(@) @(@) @##@";

static DICTIONARY: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let mut seen = HashSet::new();
    let words = TABLES
        .iter()
        .flat_map(|table| table.lines())
        .filter(|line| !line.trim_start().starts_with("//"));
    let words = words.flat_map(tokens).chain(Extension::ALL.iter().map(|it| it.name()));
    words.filter(|word| !word.trim().is_empty() && seen.insert(*word)).collect()
});

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let word = text.find(|it| !is_in_word(it)).unwrap_or(text.len());
        let (token, rest) = text.split_at(word.max(first.len_utf8()));
        tokens.push(token);
        text = rest;
    }
    tokens
}

/// A random place whose token is `wanted`, or else the start.
fn place(tokens: &[&str], random: &mut Rng, wanted: impl Fn(&str) -> bool) -> usize {
    random.choice(Vec::from_iter((0..tokens.len()).filter(|&it| wanted(tokens[it])))).unwrap_or(0)
}

/// From after a token in `starts` to the next in `ends` that is in no inner bracket.
fn phrase(tokens: &[&str], random: &mut Rng, starts: &str, ends: &str) -> Range<usize> {
    let start = (place(tokens, random, |it| starts.contains(it)) + 1).min(tokens.len());
    let mut depth = 0;
    let length = tokens[start..].iter().position(|&token| {
        depth += i32::from("([{".contains(token)) - i32::from(")]}".contains(token));
        depth < 0 || depth == 0 && ends.contains(token)
    });
    start..length.map_or(tokens.len(), |it| start + it)
}

fn statement(tokens: &[&str], random: &mut Rng) -> Range<usize> {
    let range = phrase(tokens, random, ";{}\n", ";}");
    range.start..(range.end + 1).min(tokens.len())
}

fn expression(tokens: &[&str], random: &mut Rng) -> Range<usize> {
    phrase(tokens, random, "=(,[?", ",;")
}

/// `text` with one edit, which may take a piece of `donor`.
fn edit(text: &str, donor: &str, random: &mut Rng) -> String {
    let own = tokens(text);
    let other = tokens(donor);
    if own.is_empty() || other.is_empty() {
        return donor.into();
    }
    let is_word = |it: &str| it.starts_with(is_in_word);
    let word = place(&own, random, is_word);
    let any = place(&own, random, |it| it != " ");
    let known = |random: &mut Rng| DICTIONARY[random.usize(..DICTIONARY.len())];
    let (range, new) = match random.u8(..12) {
        0 | 1 => (word..word + 1, other[place(&other, random, is_word)].into()),
        2 | 3 => (any..any + 1, neighbor(own[any], random).unwrap_or_else(|| known(random)).into()),
        4 => {
            let new = neighbor(own[word], random).unwrap_or_else(|| known(random));
            return own.iter().map(|&it| if it == own[word] { new } else { it }).collect();
        }
        5 => (word..word, format!("{} ", DICTIONARY[random.usize(..120)])),
        6 => {
            let wrapper = random.choice(Vec::from_iter(WRAPPERS.split(' '))).unwrap_or("@");
            (word..word + 1, wrapper.replace('@', own[word]))
        }
        7 | 8 => (expression(&own, random), other[expression(&other, random)].concat()),
        9 => (statement(&own, random), String::new()),
        _ => {
            let start = statement(&own, random).start;
            (start..start, other[statement(&other, random)].concat())
        }
    };
    [own[..range.start].concat(), new, own[range.end..].concat()].concat()
}

fn neighbor(word: &str, random: &mut Rng) -> Option<&'static str> {
    let position = DICTIONARY.iter().position(|&it| it == word)?;
    DICTIONARY.get((position + random.usize(..24)).saturating_sub(12)).copied()
}

/// `words` with one more or one less.
fn edit_words(words: &str, random: &mut Rng) -> String {
    let mut words = Vec::from_iter(words.split(' '));
    if random.usize(..12) < words.len() {
        words.remove(random.usize(..words.len()));
    }
    // Targets, passes and flags matter most.
    let group = &CHOICES[random.choice([0, 0, 0, 1, 2, 2, 3, 4, 4, 4, 5, 5]).unwrap_or(0)];
    words.push(&group[random.usize(..group.len())].0);
    words.join(" ")
}

/// A change of the options or of one file. Mostly it is the last file, which is what a target is
/// about.
pub fn mutate(text: &str, donor: &str, random: &mut Rng) -> String {
    let input = Input::new(text);
    let donor = Input::new(donor);
    let edits_words = random.u8(..5) == 0;
    let mut output = if edits_words { edit_words(input.words, random) } else { input.words.into() };
    let edited =
        input.files.len().saturating_sub(if random.u8(..4) == 0 { random.usize(1..4) } else { 1 });
    for (position, &(suffix, text)) in input.files.iter().enumerate() {
        let donor = donor.file(suffix).or(donor.files.last().map(|file| file.1)).unwrap_or(text);
        let text = if position == edited && !edits_words {
            edit(text, donor, random)
        } else {
            text.into()
        };
        output.extend([SEPARATOR, suffix, "\n", &text]);
    }
    output
}
