//! Sends invocations to the runtime, and reads back what became of them.
//!
//! Everything is words of 32 bits, or bytes, and each list starts with its length.
//!
//! | Direction | What, in order |
//! |---|---|
//! | To it | The resources; whether it is a fragment function; the groups |
//! | From it | Each invocation; the contents of the buffers and the textures |

use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use super::{Function, Resources, Words};
use crate::syntax::Stage;
use crate::{Complaint, Result, clang};

/// One run of a function, with its inputs before and its outputs after.
pub struct Invocation {
    /// Whether it only serves the derivatives of its neighbours. Discarding makes it so.
    pub is_helper: bool,
    pub values: Vec<Words>,
}

impl Function {
    /// Runs threadgroups or quads, one after another, and returns all their invocations.
    pub(super) fn run(
        &self,
        groups: &[Vec<Invocation>],
        resources: &mut Resources,
    ) -> Result<Vec<Invocation>> {
        let mut request = Request::default();
        request.resources(resources);
        request.words(&[u32::from(self.stage == Stage::Fragment), groups.len() as u32]);
        for group in groups {
            request.words(&[group.len() as u32]);
            for invocation in group {
                request.words(&[u32::from(invocation.is_helper), invocation.values.len() as u32]);
                request.words(invocation.values.as_flattened());
            }
        }

        let bytes = self.exchange(&request.0)?;
        let mut reply = Reply(&bytes);
        let invocations = groups.iter().flatten().map(|_| reply.invocation()).collect();
        for buffer in resources.buffers.values_mut() {
            *buffer = reply.bytes(buffer.len()).to_vec();
        }
        for level in resources.textures.values_mut().flatten() {
            level.texels.fill_with(|| reply.words());
        }
        Ok(invocations)
    }

    fn exchange(&self, request: &[u8]) -> Result<Vec<u8>> {
        let mut input = tempfile::tempfile().expect("a temporary file can be made");
        input.write_all(request).and_then(|()| input.rewind()).expect("the file can be written");
        let mut command = Command::new(clang::runtime());
        let output = command.arg(&self.library).stdin(input).output().expect("the runtime starts");
        let why = match output.status.signal() {
            None if output.status.success() => return Ok(output.stdout),
            None => String::from_utf8_lossy(&output.stderr).into_owned(),
            Some(8) => "it divides an integer by zero".into(),
            Some(11) => "it reaches outside its memory".into(),
            Some(14) => "it does not end".into(),
            Some(_) => output.status.to_string(),
        };
        Err(Complaint(format!("the {} function fails: {why}", self.stage.name())))
    }
}

#[derive(Default)]
struct Request(Vec<u8>);

impl Request {
    fn words(&mut self, words: &[u32]) {
        self.0.extend(words.iter().flat_map(|word| word.to_ne_bytes()));
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.words(&[bytes.len() as u32]);
        self.0.extend(bytes);
    }

    fn table<T>(&mut self, table: &BTreeMap<u32, T>, write: impl Fn(&mut Self, &T)) {
        self.words(&[table.len() as u32]);
        for (&index, entry) in table {
            self.words(&[index]);
            write(self, entry);
        }
    }

    fn resources(&mut self, resources: &Resources) {
        self.table(&resources.buffers, |request, bytes| request.bytes(bytes));
        self.table(&resources.textures, |request, levels| {
            request.words(&[levels.len() as u32]);
            for level in levels {
                assert_eq!(level.texels.len() as u32, level.size.iter().product::<u32>());
                request.words(&level.size);
                request.words(&[level.channels]);
                request.words(level.texels.as_flattened());
            }
        });
        self.table(&resources.samplers, |request, sampler| request.0.extend(sampler.bytes()));
        self.table(&resources.constants, |request, bytes| request.bytes(bytes));
        self.table(&resources.pointers, |request, targets| {
            request.words(&[targets.len() as u32]);
            request.words(targets);
        });
    }
}

struct Reply<'a>(&'a [u8]);

impl<'a> Reply<'a> {
    fn bytes(&mut self, count: usize) -> &'a [u8] {
        self.0.split_off(..count).expect("the runtime's reply is whole")
    }

    fn words<const N: usize>(&mut self) -> [u32; N] {
        std::array::from_fn(|_| u32::from_ne_bytes(self.bytes(4).try_into().unwrap()))
    }

    fn invocation(&mut self) -> Invocation {
        let [is_helper, count] = self.words();
        Invocation { is_helper: is_helper != 0, values: (0..count).map(|_| self.words()).collect() }
    }
}
