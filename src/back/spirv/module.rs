//! The words of a module, in the sections of SPIR-V 2.4. Nothing here knows the tree.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};
use spirv::{AddressingModel, Capability, Decoration, MemoryModel, Op as Opcode, StorageClass};

use super::capability;

/// A result id. 0 is none.
pub(super) type Id = u32;

/// The universal limits (2.17) that a shader within the front end's own can pass.
const MOST_WORDS: usize = 0xFFFF;
const HIGHEST_BOUND: Id = 0x3F_FFFF;

/// A version of SPIR-V, as the header has it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Version {
    #[default]
    V1_0 = 0x1_0000,
    V1_3 = 0x1_0300,
    V1_4 = 0x1_0400,
    V1_5 = 0x1_0500,
    V1_6 = 0x1_0600,
}

/// A set of extended instructions.
#[derive(Clone, Copy, Debug)]
pub(super) enum Import {
    Glsl,
    DebugPrintf,
    DebugInfo,
}

const IMPORTS: [&str; 3] =
    ["GLSL.std.450", "NonSemantic.DebugPrintf", "NonSemantic.Shader.DebugInfo.100"];

/// A run of instructions.
#[derive(Debug, Default)]
pub(super) struct Section {
    words: Vec<u32>,
    /// The words of the longest instruction.
    longest: usize,
}

impl Section {
    /// The most bytes of text that fit an instruction with up to six other operands.
    pub const LONGEST_TEXT: usize = (MOST_WORDS - 8) * 4;

    #[inline(always)]
    fn begin(&mut self, opcode: Opcode, operands: usize) {
        self.longest = self.longest.max(operands + 1);
        self.words.reserve(operands + 1);
        self.words.push(((operands + 1) as u32) << 16 | opcode as u32);
    }

    #[inline]
    pub fn push<const N: usize>(&mut self, opcode: Opcode, operands: [u32; N]) {
        self.push_list(opcode, operands, &[]);
    }

    #[inline(always)]
    pub fn push_list<const N: usize>(&mut self, opcode: Opcode, head: [u32; N], tail: &[u32]) {
        self.begin(opcode, N + tail.len());
        self.words.extend(head);
        // Most tails are too short to be worth a call of `memcpy`.
        tail.iter().for_each(|&word| self.words.push(word));
    }

    pub fn push_text(&mut self, opcode: Opcode, head: &[u32], text: &str, tail: &[u32]) {
        self.begin(opcode, head.len() + text.len() / 4 + 1 + tail.len());
        head.iter().for_each(|&word| self.words.push(word));
        let (whole, rest) = text.as_bytes().as_chunks();
        self.words.extend(whole.iter().map(|&bytes| u32::from_le_bytes(bytes)));
        self.words.push(rest.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)));
        tail.iter().for_each(|&word| self.words.push(word));
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Moves `other` here, but for the words in `gaps`, which ascend.
    pub fn append_without(&mut self, other: &mut Self, gaps: impl Iterator<Item = Range<usize>>) {
        let rest = gaps.fold(0, |start, gap| {
            self.words.extend_from_slice(&other.words[start..gap.start]);
            gap.end
        });
        self.words.extend_from_slice(&other.words[rest..]);
        other.words.clear();
    }

    fn clear(&mut self) {
        self.words.clear();
        self.longest = 0;
    }
}

/// A module under way.
#[derive(Debug, Default)]
pub(super) struct Module {
    pub version: Version,
    bound: Id,
    global_variables: usize,
    /// Those of the open function.
    pub local_variables: usize,
    capabilities: Vec<Capability>,
    imports: [Id; IMPORTS.len()],
    /// The variables that the entry point lists.
    pub interface: Vec<Id>,
    preamble: Section,
    /// The entry point and its execution modes.
    pub entry_point: Section,
    /// Strings and source text.
    pub sources: Section,
    pub names: Section,
    pub decorations: Section,
    /// Types, constants and variables outside functions.
    pub globals: Section,
    /// The finished functions, and the open one up to its last variable.
    pub functions: Section,
    /// The rest of the open function.
    pub body: Section,
    /// Where each instruction starts in `globals` that is to be there only once.
    unique: HashTable<u32>,
    hasher: DefaultHashBuilder,
    /// By id, as far as there are any: whether it is a constant that nothing specialises.
    is_constant: Vec<bool>,
}

impl Module {
    pub fn reset(&mut self, version: Version) {
        (self.version, self.bound, self.imports) = (version, 1, [0; IMPORTS.len()]);
        (self.global_variables, self.local_variables) = (0, 0);
        self.capabilities.clear();
        self.capabilities.push(Capability::Shader);
        self.interface.clear();
        self.unique.clear();
        self.is_constant.clear();
        self.sections().into_iter().for_each(Section::clear);
    }

    fn sections(&mut self) -> [&mut Section; 8] {
        let Self {
            preamble,
            entry_point,
            sources,
            names,
            decorations,
            globals,
            functions,
            body,
            ..
        } = self;
        [preamble, entry_point, sources, names, decorations, globals, functions, body]
    }

    #[inline]
    pub fn id(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    pub fn next_id(&self) -> Id {
        self.bound
    }

    #[inline]
    pub fn exceeded_limit(&self) -> Option<&'static str> {
        if self.bound > HIGHEST_BOUND {
            return Some("where a module has at most 4,194,303 ids");
        } else if self.global_variables > 65_535 || self.local_variables > 524_287 {
            return Some(
                "where a module has at most 65,535 global variables, and a function 524,287 locals",
            );
        }
        let sections = [&self.entry_point, &self.sources, &self.names, &self.globals, &self.body];
        sections
            .iter()
            .any(|it| it.longest > MOST_WORDS)
            .then_some("where an instruction has at most 65,535 words")
    }

    /// The size of the sections that can be far larger than the source.
    #[inline]
    pub fn growing_bytes(&self) -> usize {
        4 * [&self.names, &self.globals, &self.functions, &self.body]
            .iter()
            .map(|it| it.words.len())
            .sum::<usize>()
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    pub fn require(&mut self, capability: Capability) {
        if !self.has(capability) {
            self.capabilities.push(capability);
        }
    }

    #[inline]
    pub fn import(&mut self, import: Import) -> Id {
        if self.imports[import as usize] == 0 {
            self.imports[import as usize] = self.id();
        }
        self.imports[import as usize]
    }

    /// An instruction of the open function that has a result.
    pub fn value(&mut self, opcode: Opcode, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.body.push_list(opcode, [ty, id], operands);
        id
    }

    /// An extended instruction of the open function.
    pub fn extended(&mut self, import: Import, instruction: u32, ty: Id, operands: &[u32]) -> Id {
        let head = [ty, self.id(), self.import(import), instruction];
        self.body.push_list(Opcode::ExtInst, head, operands);
        head[1]
    }

    /// An instruction outside functions that has a result of the type `ty`.
    pub fn global(&mut self, opcode: Opcode, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.globals.push_list(opcode, [ty, id], operands);
        id
    }

    /// What `opcode` makes of specialisation constants.
    #[cold]
    pub fn specialized(&mut self, opcode: Opcode, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.globals.push_list(Opcode::SpecConstantOp, [ty, id, opcode as u32], operands);
        id
    }

    /// A variable of the open function.
    #[inline]
    pub fn local(&mut self, pointer: Id, id: Id) {
        self.local_variables += 1;
        self.functions.push(Opcode::Variable, [pointer, id, StorageClass::Function as u32]);
    }

    /// A variable outside functions.
    pub fn variable(&mut self, pointer: Id, class: StorageClass, initializer: Option<Id>) -> Id {
        let id = self.id();
        self.global_variables += 1;
        self.globals.push_list(
            Opcode::Variable,
            [pointer, id, class as u32],
            initializer.as_slice(),
        );
        if matches!(class, StorageClass::Input | StorageClass::Output)
            || self.version >= Version::V1_4
        {
            self.interface.push(id);
        }
        id
    }

    /// A type that is like no other, and so can be decorated.
    pub fn new_type(&mut self, opcode: Opcode, operands: &[u32]) -> Id {
        let id = self.id();
        self.globals.push_list(opcode, [id], operands);
        id
    }

    /// The one type with these operands.
    pub fn shared_type(&mut self, opcode: Opcode, operands: &[u32]) -> Id {
        self.intern(opcode, None, operands)
    }

    #[inline]
    pub fn pointer(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.shared_type(Opcode::TypePointer, &[class as u32, pointee])
    }

    /// The one constant with this type and these operands.
    pub fn constant(&mut self, opcode: Opcode, ty: Id, operands: &[u32]) -> Id {
        let id = self.intern(opcode, Some(ty), operands);
        if self.is_constant.len() <= id as usize {
            self.is_constant.resize(id as usize + 64, false);
        }
        self.is_constant[id as usize] = true;
        id
    }

    #[inline]
    pub fn is_constant(&self, id: Id) -> bool {
        self.is_constant.get(id as usize) == Some(&true)
    }

    #[inline(always)]
    fn intern(&mut self, opcode: Opcode, ty: Option<Id>, operands: &[u32]) -> Id {
        let hash = hash(&self.hasher, opcode as u32, ty, operands);
        let words = &self.globals.words;
        let is_it = |&start: &u32| {
            let (other, other_ty, _, others) = parts(words, start);
            (other, other_ty) == (opcode as u32, ty) && others.iter().eq(operands)
        };
        if let Some(&start) = self.unique.find(hash, is_it) {
            return parts(words, start).2;
        }
        let start = words.len() as u32;
        let id = match ty {
            Some(ty) => self.global(opcode, ty, operands),
            None => self.new_type(opcode, operands),
        };
        // An overlong instruction does not know its own length, and the module is lost anyway.
        if self.globals.longest <= MOST_WORDS {
            self.unique.insert_unique(hash, start, |&start| {
                let (opcode, ty, _, operands) = parts(&self.globals.words, start);
                self::hash(&self.hasher, opcode, ty, operands)
            });
        }
        id
    }

    pub fn string(&mut self, text: &str) -> Id {
        let id = self.id();
        self.sources.push_text(Opcode::String, &[id], text, &[]);
        id
    }

    pub fn name(&mut self, id: Id, name: &str) {
        self.names.push_text(Opcode::Name, &[id], name, &[]);
    }

    #[inline]
    pub fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        self.decorate_part((id, None), decoration, operands);
    }

    /// Decorates an id, or a member of it.
    pub fn decorate_part(&mut self, (id, member): Part, decoration: Decoration, operands: &[u32]) {
        match member {
            Some(member) => self.decorations.push_list(
                Opcode::MemberDecorate,
                [id, member, decoration as u32],
                operands,
            ),
            None => self.decorations.push_list(Opcode::Decorate, [id, decoration as u32], operands),
        }
    }

    /// The whole module.
    pub fn assemble(&mut self) -> Vec<u32> {
        self.write_preamble();
        // No generator is registered, and the schema is reserved.
        let header = [spirv::MAGIC_NUMBER, self.version as u32, 0, self.bound, 0];
        let sections = self.sections();
        let mut words = Vec::with_capacity(
            header.len() + sections.iter().map(|it| it.words.len()).sum::<usize>(),
        );
        words.extend(header);
        sections.iter().for_each(|section| words.extend_from_slice(&section.words));
        words
    }

    fn write_preamble(&mut self) {
        self.capabilities
            .iter()
            .for_each(|&capability| self.preamble.push(Opcode::Capability, [capability as u32]));
        let is_non_semantic =
            self.imports[Import::DebugPrintf as usize..].iter().any(|&id| id != 0);
        for extension in capability::extensions(&self.capabilities, is_non_semantic, self.version) {
            self.preamble.push_text(Opcode::Extension, &[], extension, &[]);
        }
        for (id, name) in self.imports.into_iter().zip(IMPORTS).filter(|&(id, _)| id != 0) {
            self.preamble.push_text(Opcode::ExtInstImport, &[id], name, &[]);
        }
        let addressing = match self.has(Capability::PhysicalStorageBufferAddresses) {
            true => AddressingModel::PhysicalStorageBuffer64,
            false => AddressingModel::Logical,
        };
        self.preamble.push(Opcode::MemoryModel, [addressing as u32, MemoryModel::GLSL450 as u32]);
    }
}

/// What a decoration is on: an id, and perhaps the position of a member.
pub(super) type Part = (Id, Option<u32>);

/// The opcode, the result type, the result and the operands of the type or constant at `start`.
#[inline(always)]
fn parts(words: &[u32], start: u32) -> (u32, Option<Id>, Id, &[u32]) {
    let opcode = words[start as usize] & 0xFFFF;
    let length = words[start as usize] >> 16;
    let words = &words[start as usize..][..length as usize];
    let is_constant = (Opcode::ConstantTrue as u32..=Opcode::ConstantNull as u32).contains(&opcode);
    if is_constant {
        (opcode, Some(words[1]), words[2], &words[3..])
    } else {
        (opcode, None, words[1], &words[2..])
    }
}

#[inline(always)]
fn hash(hasher: &DefaultHashBuilder, opcode: u32, ty: Option<Id>, operands: &[u32]) -> u64 {
    match *operands {
        [first] => hasher.hash_one((opcode, ty.unwrap_or(0), first)),
        [first, second] => hasher.hash_one((opcode, ty.unwrap_or(0), first, second)),
        _ => hasher.hash_one((opcode, ty.unwrap_or(0), operands)),
    }
}
