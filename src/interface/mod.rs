//! What a shader shows to its host and to the other stages. Nothing here changes the tree.

mod declaration;
mod findings;
mod layout;
mod link;
mod naming;
mod reflect;

pub use declaration::{interface_name, is_captured, is_subroutine, path_stem};
pub use layout::{
    Extent, Layouts, LocatedPart, Member, Packing, Rules, element_count, per_vertex_type,
};
pub(crate) use layout::{is_color, reject_aliased_attributes};
pub use link::{check_uniform_packing, connected_varyings, varying_vectors};
pub use naming::Naming;
pub use reflect::{
    Block, DefaultBlock, FieldLayout, HlslRegister, HostDuties, Members, MetalSlot, MetalTable,
    Port, ProvokingVertex, Reflection, RegisterClass, RegisterContents, Resource, SampleType,
    SdlGpuKind, SdlGpuResource, SdlGpuShader, Slot, SpecializationConstant, StructLayout,
    SubroutineChoice, SubroutineUniform, Uniform,
};
pub(crate) use {
    layout::check, link::link, naming::Scope, reflect::reflect, reflect::reflect_stages_apart,
};
