use std::collections::HashMap;

use super::*;
use crate::dialect::{Api, Dialect, Extension, Limit, Profile, Stage, Version};
use crate::tree::{
    Direction, Known, LayoutKey, Length, Name, Precision, Qualifiers, Shader, Storage, Type, Value,
};

/// Reads `fragment es 300 Vulkan GL_EXT_multiview`, of which all after the number is optional.
fn dialect(text: &str) -> Dialect {
    let [stage, profile, number, rest @ ..] = &text.split(' ').collect::<Vec<_>>()[..] else {
        panic!("{text}")
    };
    let stage = Stage::ALL.into_iter().find(|it| it.name() == *stage).unwrap();
    let profile = match *profile {
        "es" => Profile::Es,
        "core" => Profile::Core,
        _ => Profile::Compatibility,
    };
    let mut dialect = Dialect::new(stage, Version { number: number.parse().unwrap(), profile });
    for &term in rest {
        match term {
            "Vulkan" => dialect.api = Api::Vulkan,
            _ => dialect.extensions.insert(Extension::from_name(term).unwrap()),
        }
    }
    dialect
}

fn word(text: &str) -> &'static Word {
    find_word(text.as_bytes()).and_then(Name::word).unwrap_or_else(|| panic!("`{text}` is no word"))
}

fn ty(keyword: &str) -> Type {
    let Meaning::Type(ty) = word(keyword).meaning() else { panic!("`{keyword}` is no type") };
    ty
}

/// The overloads for `name type type...`.
fn overloads(call: &str) -> impl Iterator<Item = Overload> {
    let mut parts = call.split(' ');
    word(parts.next().unwrap())
        .overloads()
        .filter(move |overload| overload.accepts(parts.clone().map(ty)))
}

#[test]
fn every_word_is_found_by_its_text() {
    for name in Name::words() {
        assert_eq!(find_word(word_text(name).as_bytes()), Some(name));
        assert_eq!(find_word(format!("{}q", word_text(name)).as_bytes()), None);
    }
    assert_eq!(
        [Name::MAIN, Name::PER_VERTEX, Keyword::Inout.name()].map(word_text),
        ["main", "gl_PerVertex", "inout"]
    );
}

#[test]
fn a_type_has_its_oldest_keyword() {
    for (spelling, keyword) in
        [("mat2x2", "mat2"), ("f64mat2x3", "dmat2x3"), ("uimage2DMSArray", "uimage2DMSArray")]
    {
        assert_eq!(ty(spelling).keyword().map(word_text), Some(keyword));
    }
    assert_eq!((ty("mat2x3").columns(), ty("mat2x3").rows()), (2, 3));
    assert_eq!(Type::short_array(Type::INT, 2).keyword(), None);
}

#[test]
fn a_word_is_a_keyword_reserved_or_free_by_dialect() {
    for (text, place, expected) in [
        ("uint", "vertex es 100", "free"),
        ("switch", "vertex es 100", "reserved"),
        ("switch", "vertex es 300", "keyword"),
        ("attribute", "vertex es 300", "reserved"),
        ("attribute", "vertex compatibility 460", "keyword"),
        ("packed", "vertex es 100", "reserved"),
        ("packed", "vertex es 300", "free"),
        ("sampler3D", "vertex es 100 GL_OES_texture_3D", "keyword"),
        ("texture2D", "vertex core 450", "free"),
        ("texture2D", "vertex core 450 Vulkan", "keyword"),
    ] {
        let found = if dialect(place).allows(word(text).availability()) {
            "keyword"
        } else if dialect(place).allows(word(text).reserved()) {
            "reserved"
        } else {
            "free"
        };
        assert_eq!(found, expected, "{text} in {place}");
    }
}

#[test]
fn an_overload_exists_only_where_it_is_declared() {
    for (call, with, without) in [
        ("abs ivec2", "vertex es 300", "vertex es 100"),
        ("abs dvec2", "vertex core 400", "vertex core 330"),
        (
            "sin float16_t",
            "vertex core 450 GL_EXT_shader_explicit_arithmetic_types_float16",
            "vertex core 450 GL_EXT_shader_16bit_storage",
        ),
        (
            "dFdx float",
            "fragment es 100 GL_OES_standard_derivatives",
            "vertex es 100 GL_OES_standard_derivatives",
        ),
        ("texture sampler2D vec2 float", "fragment es 300", "vertex es 300"),
        ("texture2D sampler2D vec2", "vertex core 410", "vertex es 300"),
        ("texture2DLod sampler2D vec2 float", "vertex es 100", "fragment es 100"),
        (
            "textureGather isampler2D vec2 int",
            "vertex es 310",
            "vertex core 330 GL_ARB_texture_gather",
        ),
    ] {
        let exists =
            |place| overloads(call).any(|overload| dialect(place).allows(overload.availability()));
        assert_eq!((exists(with), exists(without)), (true, false), "{call}");
    }
}

#[test]
fn one_signature_has_one_meaning() {
    let mut meanings = HashMap::new();
    for overload in Name::words().filter_map(Name::word).flat_map(Word::overloads) {
        let types: Vec<_> = overload.parameters().iter().map(|parameter| parameter.ty).collect();
        assert_eq!(
            overload.function().resolve(&types).map(Overload::result),
            Some(overload.result()),
            "{overload:?}"
        );
        let earlier = meanings.insert((overload.name(), types), overload);
        assert!(
            earlier.is_none_or(|it| it.function() == overload.function()
                && it.availability() != overload.availability()),
            "{overload:?} is declared twice"
        );
    }
}

#[test]
fn an_old_spelling_is_the_modern_function() {
    let old = overloads("texture2DLodEXT sampler2D vec2 float").next().unwrap();
    let modern = old.function().resolve(&[ty("sampler2D"), Type::VEC2, Type::FLOAT]).unwrap();
    assert_eq!((old.function(), word_text(modern.name())), (Builtin::TextureLod, "textureLod"));
    assert_eq!(
        [Builtin::Texture, Builtin::TextureLod].map(Builtin::effect),
        [Effect::Derivative, Effect::Pure]
    );
}

#[test]
fn a_result_has_the_precision_of_the_specification() {
    for (call, expected) in [
        ("clamp vec2 float float", PrecisionRule::Leading(3)),
        ("texture sampler2D vec2", PrecisionRule::Leading(1)),
        ("bitfieldInsert int int int int", PrecisionRule::Leading(2)),
        ("textureSize sampler2D int", PrecisionRule::Fixed(Precision::High)),
        ("bitCount uint", PrecisionRule::Fixed(Precision::Low)),
    ] {
        assert_eq!(overloads(call).next().map(Overload::precision), Some(expected), "{call}");
    }
}

#[test]
fn each_argument_of_a_lookup_has_one_role_that_suits_its_type() {
    let mut lookups = 0;
    for overload in Name::words().filter_map(Name::word).flat_map(Word::overloads) {
        let Some(lookup) = TextureLookup::new(overload, overload.parameters()) else { continue };
        lookups += 1;
        let mut roles = 2; // The sampler and the coordinates.
        let mut check = |argument: Option<BuiltinParameter>,
                         suits: &dyn Fn(BuiltinParameter) -> bool| {
            if let Some(argument) = argument {
                assert!(suits(argument), "{overload:?}: {argument:?}");
                roles += 1;
            }
        };
        let is_float = |it: BuiltinParameter| it.ty == Type::FLOAT && it.direction == Direction::In;
        match lookup.reference {
            Some(DepthReference::Argument(reference)) => check(Some(reference), &is_float),
            Some(DepthReference::Component(index)) => {
                let after = if lookup.is_projective { 2 } else { 1 };
                assert_eq!(index + after, lookup.coordinates.ty.rows(), "{overload:?}");
            }
            None => assert!(!lookup.image.shadow, "{overload:?}"),
        }
        let lod_type = if lookup.kind == LookupKind::Fetch { Type::INT } else { Type::FLOAT };
        check(lookup.lod, &|it| it.ty == lod_type && it.requirement == Requirement::None);
        check(lookup.sample, &|it| it.ty == Type::INT);
        for gradient in lookup.gradients.into_iter().flatten() {
            check(Some(gradient), &|it| it.ty.is_float());
        }
        check(lookup.offset, &|it| {
            matches!(it.requirement, Requirement::TexelOffset | Requirement::GatherOffset)
        });
        check(lookup.offsets, &|it| it.requirement == Requirement::GatherOffsets);
        check(lookup.min_lod, &is_float);
        check(lookup.sparse_texel, &|it| it.direction == Direction::Out);
        check(lookup.component, &|it| it.requirement == Requirement::Component);
        check(lookup.bias, &is_float);
        assert_eq!(roles, overload.parameters().len(), "{overload:?}");
    }
    assert!(lookups > 500, "{lookups}");
}

#[test]
fn a_variable_follows_its_dialect() {
    use BuiltinVariable::*;
    for (builtin, place, expected) in [
        (FragCoord, "fragment es 100", "in mediump vec4 gl_FragCoord"),
        (FragCoord, "fragment es 300", "in highp vec4 gl_FragCoord"),
        (FragCoord, "fragment core 330", "in  vec4 gl_FragCoord"),
        (FragData, "fragment es 100", "out mediump vec4[1] gl_FragData"),
        (FragData, "fragment es 100 GL_EXT_draw_buffers", "out mediump vec4[32] gl_FragData"),
        (FragDepth, "fragment es 100 GL_EXT_frag_depth", "out highp float gl_FragDepthEXT"),
        (PrimitiveID, "geometry es 320", "out highp int gl_PrimitiveID"),
        (PrimitiveID, "fragment es 100", "in highp int gl_PrimitiveID"),
        (SampleMask, "fragment core 400", "out  int[1] gl_SampleMask"),
    ] {
        let mut shader = Shader::new(dialect(place));
        let id = shader.builtin(builtin);
        let it = &shader[id];
        let type_name = shader.type_name(shader[id].ty);
        let found = format!(
            "{} {} {type_name} {}",
            it.storage.keyword(),
            it.precision.keyword(),
            &shader[it.name]
        );
        assert_eq!((found.as_str(), shader.builtin(builtin)), (expected, id));
    }
}

#[test]
fn constants_come_from_the_limits_and_the_layout() {
    let mut shader = Shader::new(dialect("compute es 310 Vulkan"));
    shader.limits[Limit::MaxDrawBuffers] = 3;
    shader.properties.input.set(LayoutKey::LocalSizeY, 8);
    shader.properties.input.set(LayoutKey::LocalSizeXId, 0);
    let [limit, size] = [BuiltinVariable::MaxDrawBuffers, BuiltinVariable::WorkGroupSize]
        .map(|it| shader.builtin(it));
    let (Known::Constant(count), Known::Specialized(sizes)) =
        (shader[limit].known, shader[size].known)
    else {
        panic!("only the size is specialised")
    };
    assert_eq!(
        (shader[limit].storage, shader[limit].qualifiers),
        (Storage::Global, Qualifiers::CONST)
    );
    assert_eq!(shader.values(count, Type::INT), [Value::Int(3)]);
    assert_eq!(shader.values(sizes, Type::UVEC3), [1, 8, 1].map(Value::Uint));
}

#[test]
fn a_vertex_block_has_the_members_of_its_dialect() {
    for (place, length, members) in [
        ("geometry es 320", Length::Unsized, 1),
        ("tess-eval core 450", Length::Fixed(32), 4),
        ("geometry compatibility 150", Length::Unsized, 10),
    ] {
        let mut shader = Shader::new(dialect(place));
        let input = shader.builtin(BuiltinVariable::In);
        let (block, found) = shader.types.as_array(shader[input].ty).unwrap();
        let fields = shader.types.fields(block);
        assert_eq!(
            (found, fields.len(), fields[0].builtin),
            (length, members, Some(BuiltinVariable::Position))
        );
    }
}

#[test]
fn a_built_in_struct_is_defined_once_and_only_where_it_exists() {
    let mut shader = Shader::new(dialect("vertex es 100"));
    let range = shader.builtin(BuiltinVariable::DepthRange);
    let structs = ["gl_DepthRangeParameters", "gl_FogParameters", "gl_PerVertex", "main"];
    let found = structs.map(|text| shader.builtin_struct(find_word(text.as_bytes()).unwrap()));
    assert_eq!(found, [Some(shader[range].ty), None, None, None]);
}

#[test]
fn the_manual_quotes_declarations_that_are_built() {
    let declarations = concat!(
        include_str!("../../../shaders/builtins/invocation.glsl"),
        include_str!("../../../shaders/builtins/texture.glsl"),
        include_str!("../../../shaders/builtins/variables.glsl"),
    );
    let examples: Vec<_> =
        include_str!("../../../docs/contributing/builtins.md").split("```glsl\n").skip(1).collect();
    assert!(!examples.is_empty());
    for example in examples.into_iter().filter_map(|rest| rest.split("```").next()) {
        assert!(declarations.contains(example), "{example}");
    }
}
