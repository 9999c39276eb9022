//! The way to JavaScript and back: a queue of strings in each direction. Its other end is
//! `js/src/instance.ts`.

/// Few shaders have a longer reflection.
const USUAL_JSON_LENGTH: usize = 8192;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// At least the length in UTF-8 of the host's next string.
    safe fn peek() -> usize;
    /// Moves that string to `start`, where there is room for it. Returns its length.
    fn pop(start: *mut u8, capacity: usize) -> usize;
    /// Copies UTF-8 to the host, as a string.
    fn push_text(start: *const u8, length: usize);
    /// Copies words to the host.
    fn push_words(start: *const u32, count: usize);
    /// Takes the name of an include and that of the including file. If there is such a file, it
    /// queues its name and its text.
    pub safe fn include(is_quoted: bool) -> bool;
    /// Takes the message of a panic.
    pub safe fn panic();
}

pub fn receive() -> String {
    let mut bytes = vec![0; peek()];
    // SAFETY: the host writes no more than the capacity.
    let length = unsafe { pop(bytes.as_mut_ptr(), bytes.len()) };
    bytes.truncate(length);
    String::from_utf8(bytes).expect("the host encodes strings as UTF-8")
}

/// A count, and then that many of what `item` receives.
pub fn receive_list<T>(mut item: impl FnMut() -> T) -> Vec<T> {
    let count = receive().parse().expect("a list starts with its length");
    (0..count).map(|_: usize| item()).collect()
}

/// Sends UTF-8.
pub fn send(text: impl AsRef<[u8]>) {
    let text = text.as_ref();
    // SAFETY: the host only reads, and copies the bytes before it returns.
    unsafe { push_text(text.as_ptr(), text.len()) }
}

pub fn send_words(words: &[u32]) {
    // SAFETY: as in `send`.
    unsafe { push_words(words.as_ptr(), words.len()) }
}

pub fn send_json(value: &impl serde::Serialize) {
    let mut json = Vec::with_capacity(USUAL_JSON_LENGTH);
    serde_json::to_writer(&mut json, value).expect("keys are strings, and types have keywords");
    send(json);
}
