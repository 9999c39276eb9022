//! The words of a module, in the sections of its logical layout (2.4). Nothing here knows the tree.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};
use spirv::{AddressingModel, Capability, Decoration, MemoryModel, Op as Opcode, StorageClass};

use super::capability;
use super::version::Version;

/// A result id.
pub(super) type Id = u32;

/// Stands for something that is not written yet, has no result, or has failed.
pub(super) const NO_ID: Id = 0;

// The universal limits (2.17) that a shader can exceed within the front end's own limits.
const MAX_INSTRUCTION_WORDS: usize = 65_535;
const MAX_ID_BOUND: Id = 4_194_303;
const MAX_GLOBAL_VARIABLES: usize = 65_535;
const MAX_LOCAL_VARIABLES: usize = 524_287;

/// One of the sets of extended instructions that are in every module, or in every function.
#[derive(Clone, Copy, Debug)]
pub(super) enum Import {
    Glsl,
    DebugInfo,
}

impl Import {
    const ALL: [Self; 2] = [Self::Glsl, Self::DebugInfo];

    fn name(self) -> &'static str {
        match self {
            Self::Glsl => "GLSL.std.450",
            Self::DebugInfo => "NonSemantic.Shader.DebugInfo.100",
        }
    }
}

/// What a decoration is on.
#[derive(Clone, Copy, Debug)]
pub(super) enum Decorated {
    Whole(Id),
    /// A struct type, and the index of one of its members.
    Member(Id, u32),
}

/// Appends a literal string. The last word always has room for the terminating zero.
#[inline]
pub(super) fn push_string(words: &mut Vec<u32>, text: &str) {
    let (whole_words, last_bytes) = text.as_bytes().as_chunks();
    words.extend(whole_words.iter().map(|&bytes| u32::from_le_bytes(bytes)));
    words.push(last_bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)));
}

/// A run of instructions.
#[derive(Debug, Default)]
pub(super) struct Section {
    words: Vec<u32>,
    /// The word count of the longest instruction.
    longest: usize,
}

impl Section {
    /// The most bytes of text that fit an instruction with up to six other operands.
    pub const MAX_TEXT_BYTES: usize = (MAX_INSTRUCTION_WORDS - 8) * 4;

    pub fn push(&mut self, opcode: Opcode, operands: &[u32]) {
        self.push_inline(opcode, &[], operands);
    }

    /// Adds an instruction whose operands are `head` followed by `tail`.
    pub fn push_joined(&mut self, opcode: Opcode, head: &[u32], tail: &[u32]) {
        self.push_inline(opcode, head, tail);
    }

    /// Adds an instruction that has a literal string between its other operands.
    pub fn push_text(&mut self, opcode: Opcode, head: &[u32], text: &str, tail: &[u32]) {
        self.begin(opcode as u32, head.len() + text.len() / 4 + 1 + tail.len());
        self.push_words(head);
        push_string(&mut self.words, text);
        self.push_words(tail);
    }

    /// [`push_joined`](Self::push_joined) for an opcode that only has a number.
    pub fn push_numbered(&mut self, opcode: u32, head: &[u32], tail: &[u32]) {
        self.begin(opcode, head.len() + tail.len());
        self.push_words(head);
        self.push_words(tail);
    }

    /// [`push_joined`](Self::push_joined) for the hottest callers, whose `head` has a fixed length.
    #[inline(always)]
    fn push_inline(&mut self, opcode: Opcode, head: &[u32], tail: &[u32]) {
        self.begin(opcode as u32, head.len() + tail.len());
        self.words.extend_from_slice(head);
        self.push_words(tail);
    }

    #[inline(always)]
    fn begin(&mut self, opcode: u32, operand_count: usize) {
        let word_count = operand_count + 1;
        self.longest = self.longest.max(word_count);
        self.words.reserve(word_count);
        self.words.push((word_count as u32) << 16 | opcode);
    }

    /// Most lists of operands are too short to be worth a call of `memcpy`.
    #[inline(always)]
    fn push_words(&mut self, words: &[u32]) {
        for &word in words {
            self.words.push(word);
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Moves the words of `other` here, except those in `gaps`, which must ascend.
    pub fn append_without(&mut self, other: &mut Self, gaps: impl Iterator<Item = Range<usize>>) {
        let mut start = 0;
        for gap in gaps {
            self.words.extend_from_slice(&other.words[start..gap.start]);
            start = gap.end;
        }
        self.words.extend_from_slice(&other.words[start..]);
        other.words.clear();
    }

    fn clear(&mut self) {
        self.words.clear();
        self.longest = 0;
    }
}

/// A module that is being written.
#[derive(Debug, Default)]
pub(super) struct Module {
    version: Version,
    /// The next free id.
    bound: Id,
    global_variable_count: usize,
    /// The number of variables in the current function.
    pub local_variable_count: usize,
    pub has_vulkan_model: bool,
    capabilities: Vec<u32>,
    /// Those that no capability implies.
    extensions: BTreeSet<String>,
    /// The sets that [`Import`] does not have.
    other_imports: BTreeMap<String, Id>,
    /// By [`Import`].
    imports: [Id; Import::ALL.len()],
    /// The variables that the entry point lists.
    pub interface: Vec<Id>,

    /// Capabilities, extensions, imports and the memory model.
    preamble: Section,
    /// The entry point and its execution modes.
    pub entry_point: Section,
    /// Strings and source text.
    pub sources: Section,
    names: Section,
    pub decorations: Section,
    /// Types, constants and variables outside functions.
    pub globals: Section,
    /// The finished functions, and the current one up to its last variable.
    pub functions: Section,
    /// The rest of the current function.
    pub body: Section,

    /// The offset in `globals` of each type and constant that must be there only once.
    interned: HashTable<u32>,
    hasher: DefaultHashBuilder,
    /// By id: whether it is a constant that cannot be specialised. Ids past the end are not.
    is_constant: Vec<bool>,
}

impl Module {
    pub fn reset(&mut self, version: Version) {
        self.version = version;
        self.bound = 1;
        self.global_variable_count = 0;
        self.local_variable_count = 0;
        self.capabilities.clear();
        self.capabilities.push(Capability::Shader as u32);
        self.extensions.clear();
        self.other_imports.clear();
        self.imports.fill(NO_ID);
        self.interface.clear();
        self.interned.clear();
        self.is_constant.clear();
        for section in self.sections() {
            section.clear();
        }
    }

    fn sections(&mut self) -> [&mut Section; 8] {
        [
            &mut self.preamble,
            &mut self.entry_point,
            &mut self.sources,
            &mut self.names,
            &mut self.decorations,
            &mut self.globals,
            &mut self.functions,
            &mut self.body,
        ]
    }

    #[inline]
    pub fn version(&self) -> Version {
        self.version
    }

    #[inline]
    pub fn new_id(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    /// What [`new_id`](Self::new_id) will return next.
    pub fn next_id(&self) -> Id {
        self.bound
    }

    /// A sentence that states a limit of SPIR-V which the module exceeds.
    #[inline]
    pub fn exceeded_limit(&self) -> Option<&'static str> {
        let Self { entry_point, sources, names, decorations, globals, body, .. } = self;
        let sections = [entry_point, sources, names, decorations, globals, body];
        if self.bound > MAX_ID_BOUND {
            Some("a module has at most 4,194,303 ids")
        } else if self.global_variable_count > MAX_GLOBAL_VARIABLES
            || self.local_variable_count > MAX_LOCAL_VARIABLES
        {
            Some("a module has at most 65,535 global variables, and a function 524,287 locals")
        } else if sections.iter().any(|section| section.longest > MAX_INSTRUCTION_WORDS) {
            Some("an instruction has at most 65,535 words")
        } else {
            None
        }
    }

    /// The size of the sections that can be far larger than the source.
    #[inline]
    pub fn growing_bytes(&self) -> usize {
        let words = self.names.len() + self.globals.len() + self.functions.len() + self.body.len();
        words * size_of::<u32>()
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&(capability as u32))
    }

    pub fn require(&mut self, capability: Capability) {
        self.require_number(capability as u32);
    }

    pub fn require_number(&mut self, capability: u32) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
        }
    }

    pub fn require_extension(&mut self, name: &str) {
        if !self.extensions.contains(name) {
            self.extensions.insert(name.to_owned());
        }
    }

    /// The set of extended instructions that is called `name`. A vendor's set has the name of its
    /// extension.
    pub fn import_named(&mut self, name: &str) -> Id {
        if let Some(import) = Import::ALL.into_iter().find(|import| import.name() == name) {
            return self.import(import);
        }
        if name.starts_with("SPV_") {
            self.require_extension(name);
        }
        *self.other_imports.entry(name.to_owned()).or_insert_with(|| {
            self.bound += 1;
            self.bound - 1
        })
    }

    pub fn import(&mut self, import: Import) -> Id {
        if self.imports[import as usize] == NO_ID {
            self.imports[import as usize] = self.new_id();
        }
        self.imports[import as usize]
    }

    /// Adds an instruction that has a result to the current function.
    pub fn value(&mut self, opcode: Opcode, ty: Id, operands: &[u32]) -> Id {
        let id = self.new_id();
        self.body.push_inline(opcode, &[ty, id], operands);
        id
    }

    /// Adds an extended instruction to the current function.
    pub fn extended(&mut self, import: Import, instruction: u32, ty: Id, operands: &[u32]) -> Id {
        let id = self.new_id();
        let set = self.import(import);
        self.body.push_inline(Opcode::ExtInst, &[ty, id, set, instruction], operands);
        id
    }

    /// Adds an instruction that has a result outside functions.
    pub fn global(&mut self, opcode: Opcode, ty: Id, operands: &[u32]) -> Id {
        let id = self.new_id();
        self.globals.push_inline(opcode, &[ty, id], operands);
        id
    }

    /// Adds the specialisation constant that `opcode` computes from `operands`.
    #[cold]
    pub fn spec_constant_op(&mut self, opcode: Opcode, ty: Id, operands: &[u32]) -> Id {
        let id = self.new_id();
        self.globals.push_joined(Opcode::SpecConstantOp, &[ty, id, opcode as u32], operands);
        id
    }

    /// Declares `id` as a variable of the current function.
    pub fn local_variable(&mut self, pointer_type: Id, id: Id) {
        self.local_variable_count += 1;
        self.functions.push(Opcode::Variable, &[pointer_type, id, StorageClass::Function as u32]);
    }

    pub fn global_variable(
        &mut self,
        pointer_type: Id,
        class: StorageClass,
        initializer: Option<Id>,
    ) -> Id {
        let id = self.new_id();
        self.global_variable_count += 1;
        let head = [pointer_type, id, class as u32];
        self.globals.push_joined(Opcode::Variable, &head, initializer.as_slice());
        self.add_to_interface(id, class);
        id
    }

    /// Before SPIR-V 1.4, an entry point lists only its inputs and outputs.
    pub fn add_to_interface(&mut self, variable: Id, class: StorageClass) {
        let is_input_or_output = matches!(class, StorageClass::Input | StorageClass::Output);
        if is_input_or_output || self.version >= Version::V1_4 {
            self.interface.push(variable);
        }
    }

    /// Adds a type that is distinct from all others, and so can be decorated.
    pub fn new_type(&mut self, opcode: Opcode, operands: &[u32]) -> Id {
        let id = self.new_id();
        self.globals.push_inline(opcode, &[id], operands);
        id
    }

    /// The one type with these operands.
    pub fn shared_type(&mut self, opcode: Opcode, operands: &[u32]) -> Id {
        self.intern(opcode, NO_ID, operands)
    }

    #[inline]
    pub fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.shared_type(Opcode::TypePointer, &[class as u32, pointee])
    }

    /// The one constant with this type and these operands.
    pub fn constant(&mut self, opcode: Opcode, ty: Id, operands: &[u32]) -> Id {
        /// Growing by several entries saves a resize for most constants.
        const SPARE_ENTRIES: usize = 64;
        let id = self.intern(opcode, ty, operands);
        if self.is_constant.len() <= id as usize {
            self.is_constant.resize(id as usize + SPARE_ENTRIES, false);
        }
        self.is_constant[id as usize] = true;
        id
    }

    #[inline]
    pub fn is_constant(&self, id: Id) -> bool {
        self.is_constant.get(id as usize) == Some(&true)
    }

    #[inline(always)]
    fn intern(&mut self, opcode: Opcode, ty: Id, operands: &[u32]) -> Id {
        let key = InternKey { opcode: opcode as u32, ty, operands };
        let hash = key.hash(&self.hasher);
        let words = &self.globals.words;
        match self.interned.find(hash, |&offset| InternKey::read(words, offset).0.matches(key)) {
            Some(&offset) => InternKey::read(words, offset).1,
            None => self.add_interned(opcode, ty, operands, hash),
        }
    }

    fn add_interned(&mut self, opcode: Opcode, ty: Id, operands: &[u32], hash: u64) -> Id {
        let offset = self.globals.len() as u32;
        let id = if is_constant_opcode(opcode as u32) {
            self.global(opcode, ty, operands)
        } else {
            self.new_type(opcode, operands)
        };
        // An overlong instruction cannot be read back, and the module is rejected anyway.
        if self.globals.longest <= MAX_INSTRUCTION_WORDS {
            let words = &self.globals.words;
            let rehash = |&offset: &u32| InternKey::read(words, offset).0.hash(&self.hasher);
            self.interned.insert_unique(hash, offset, rehash);
        }
        id
    }

    pub fn string(&mut self, text: &str) -> Id {
        let id = self.new_id();
        self.sources.push_text(Opcode::String, &[id], text, &[]);
        id
    }

    pub fn name(&mut self, id: Id, name: &str) {
        self.names.push_text(Opcode::Name, &[id], name, &[]);
    }

    pub fn name_member(&mut self, struct_type: Id, index: u32, name: &str) {
        self.names.push_text(Opcode::MemberName, &[struct_type, index], name, &[]);
    }

    pub fn strip_names(&mut self) {
        self.names = Section::default();
    }

    pub fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        self.decorations.push_inline(Opcode::Decorate, &[id, decoration as u32], operands);
    }

    pub fn decorate_target(&mut self, target: Decorated, decoration: Decoration, operands: &[u32]) {
        match target {
            Decorated::Whole(id) => self.decorate(id, decoration, operands),
            Decorated::Member(id, index) => {
                let head = [id, index, decoration as u32];
                self.decorations.push_inline(Opcode::MemberDecorate, &head, operands);
            }
        }
    }

    /// The whole module. It declares the extensions that are not part of the version `core`.
    pub fn assemble(&mut self, core: Version) -> Vec<u32> {
        const UNREGISTERED_GENERATOR: u32 = 0;
        const SCHEMA: u32 = 0;
        self.write_preamble(core);
        let version = self.version as u32;
        let header = [spirv::MAGIC_NUMBER, version, UNREGISTERED_GENERATOR, self.bound, SCHEMA];
        let sections = self.sections();
        let length: usize = sections.iter().map(|section| section.len()).sum();
        let mut words = Vec::with_capacity(header.len() + length);
        words.extend_from_slice(&header);
        for section in &sections {
            words.extend_from_slice(&section.words);
        }
        words
    }

    fn write_preamble(&mut self, core: Version) {
        let mut memory = MemoryModel::GLSL450;
        if self.has_vulkan_model {
            memory = MemoryModel::Vulkan;
            self.require(Capability::VulkanMemoryModel);
        }
        if self.has(Capability::AtomicFloat16AddEXT) {
            self.require_extension("SPV_EXT_shader_atomic_float_add");
        }
        for &capability in &self.capabilities {
            self.preamble.push(Opcode::Capability, &[capability]);
        }
        let common = Import::ALL.map(Import::name).into_iter().zip(self.imports);
        let others = self.other_imports.iter().map(|(name, &id)| (name.as_str(), id));
        let imports = common.filter(|&(_, id)| id != NO_ID).chain(others);
        let is_non_semantic = imports.clone().any(|(name, _)| name.starts_with("NonSemantic."));
        for extension in
            capability::extensions(&self.capabilities, &self.extensions, is_non_semantic, core)
        {
            self.preamble.push_text(Opcode::Extension, &[], extension, &[]);
        }
        for (name, id) in imports {
            self.preamble.push_text(Opcode::ExtInstImport, &[id], name, &[]);
        }
        let addressing = if self.has(Capability::PhysicalStorageBufferAddresses) {
            AddressingModel::PhysicalStorageBuffer64
        } else {
            AddressingModel::Logical
        };
        self.preamble.push(Opcode::MemoryModel, &[addressing as u32, memory as u32]);
    }
}

/// The instruction of a type or a constant, without its result id.
#[derive(Clone, Copy)]
struct InternKey<'a> {
    opcode: u32,
    /// The type of a constant. For a type, [`NO_ID`].
    ty: Id,
    operands: &'a [u32],
}

impl<'a> InternKey<'a> {
    /// The instruction at `offset` in `words`, and its result id.
    #[inline(always)]
    fn read(words: &'a [u32], offset: u32) -> (Self, Id) {
        let words = &words[offset as usize..];
        let opcode = words[0] & 0xFFFF;
        let word_count = (words[0] >> 16) as usize;
        let words = &words[..word_count];
        if is_constant_opcode(opcode) {
            (Self { opcode, ty: words[1], operands: &words[3..] }, words[2])
        } else {
            (Self { opcode, ty: NO_ID, operands: &words[2..] }, words[1])
        }
    }

    /// The operands are too few to be worth the `memcmp` that `==` would call.
    #[inline(always)]
    fn matches(self, other: Self) -> bool {
        self.opcode == other.opcode
            && self.ty == other.ty
            && self.operands.iter().eq(other.operands)
    }

    /// Numbers hash faster than a slice, and most keys have only one or two operands.
    #[inline(always)]
    fn hash(self, hasher: &DefaultHashBuilder) -> u64 {
        match *self.operands {
            [first] => hasher.hash_one((self.opcode, self.ty, first)),
            [first, second] => hasher.hash_one((self.opcode, self.ty, first, second)),
            _ => hasher.hash_one((self.opcode, self.ty, self.operands)),
        }
    }
}

#[inline]
fn is_constant_opcode(opcode: u32) -> bool {
    (Opcode::ConstantTrue as u32..=Opcode::ConstantNull as u32).contains(&opcode)
}
