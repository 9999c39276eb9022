use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::number::{decode, encode, exponent, float, scale};
use super::*;
use crate::diagnostic::Span;
use crate::tree::{
    BinaryOp, Builtin, Direction, Field, Meaning, Name, Names, Namespace, Precision, Scalar,
    Struct, StructKind, Swizzle, UnaryOp, typing,
};

type Constant = (Type, Vec<Value>);

/// Reads `vec2(1,2)`.
fn constant(text: &str) -> Constant {
    let (keyword, list) = text.trim_end_matches(')').split_once('(').unwrap();
    let meaning = Names::default().find(keyword).and_then(Name::word).unwrap().meaning();
    let Meaning::Type(ty) = meaning else { panic!("`{keyword}` is no type") };
    let number = |text: &str| match text.strip_prefix("0x") {
        Some(digits) => Value::Uint(u64::from_str_radix(digits, 16).unwrap()),
        None => text.parse().map_or_else(|_| Value::Float(text.parse().unwrap()), Value::Int),
    };
    (ty, list.split(',').map(|text| convert(number(text), ty.scalar().unwrap())).collect())
}

fn run(
    types: &Types,
    op: Op,
    result: Type,
    operands: &[Constant],
) -> Option<(Outcome, Vec<Value>)> {
    let operands: Vec<_> =
        operands.iter().map(|(ty, values)| Operand { ty: *ty, values }).collect();
    let mut out = Vec::new();
    let outcome = operation(types, op, result, &operands, &mut out);
    assert!(outcome.is_some() || out.is_empty());
    outcome.map(|outcome| (outcome, out))
}

fn operator(name: &str, arguments: &[Type]) -> Option<Op> {
    use BinaryOp::*;
    let binary = [
        Multiply,
        Divide,
        Remainder,
        Add,
        Subtract,
        ShiftLeft,
        ShiftRight,
        Less,
        GreaterEqual,
        Equal,
        Xor,
    ];
    let unary = [UnaryOp::Negate, UnaryOp::Not, UnaryOp::BitNot];
    match (name, arguments.len()) {
        ("new", _) => Some(Op::Construct),
        ("[]", _) => Some(Op::Index),
        ("?", _) => Some(Op::Ternary),
        (".zx", _) => Some(Op::Swizzle(Swizzle::new(&[2, 0]))),
        (_, 1) => unary.into_iter().find(|op| op.symbol() == name).map(Op::Unary),
        _ => binary.into_iter().find(|op| op.symbol() == name).map(Op::Binary),
    }
}

/// Each line is `operation operand... -> result output...`, with `~>` where the result is
/// undefined.
fn check(cases: &str) {
    for case in cases.trim().lines() {
        let (call, expected) = case.split_once(" -> ").or(case.split_once(" ~> ")).unwrap();
        let (name, operands) = call.trim().split_once(' ').unwrap();
        let [operands, expected] =
            [operands, expected].map(|it| it.split(' ').map(constant).collect::<Vec<_>>());
        let arguments: Vec<_> = operands.iter().map(|&(ty, _)| ty).collect();
        let (op, result) =
            operator(name, &arguments).map(|op| (op, expected[0].0)).unwrap_or_else(|| {
                let mut overloads =
                    Names::default().find(name).and_then(Name::word).unwrap().overloads();
                let overload = overloads
                    .find(|&overload| inputs(overload).eq(arguments.iter().copied()))
                    .unwrap();
                (Op::Builtin(overload), overload.result())
            });
        let (outcome, values) = run(&Types::default(), op, result, &operands).unwrap();
        let expected: Vec<_> = expected.into_iter().flat_map(|(_, values)| values).collect();
        assert_eq!(format!("{values:?}"), format!("{expected:?}"), "{case}");
        assert_eq!(outcome == Outcome::Defined, case.contains(" -> "), "{case}");
    }
}

fn inputs(overload: crate::tree::Overload) -> impl Iterator<Item = Type> {
    overload.parameters().iter().filter(|it| it.direction == Direction::In).map(|it| it.ty)
}

#[test]
fn operators() {
    check(
        "+ int(2147483647) int(1) -> int(-2147483648)
        - uvec2(0,5) uint(1) -> uvec2(0xffffffff,4)
        * int8_t(100) int8_t(3) -> int8_t(44)
        / int(-2147483648) int(-1) -> int(-2147483648)
        / uint(1) uint(0) ~> uint(0xffffffff)
        / vec2(1,-1) float(0) ~> vec2(inf,-inf)
        % int(7) int(4) -> int(3)
        % int(-7) int(4) ~> int(-3)
        >> ivec2(-8,8) uint(1) -> ivec2(-4,4)
        >> uint(0x80000000) int(31) -> uint(1)
        << int(1) int(33) ~> int(2)
        + float(16777216) float(1) -> float(16777216)
        + double(16777216) double(1) -> double(16777217)
        * float16_t(256) float16_t(256) -> float16_t(inf)
        - float(0) -> float(-0.0)
        ~ uint(0) -> uint(0xffffffff)
        ! bool(1) -> bool(0)
        ^^ bool(1) bool(1) -> bool(0)
        < uint(1) uint(0xffffffff) -> bool(1)
        >= float(NaN) float(0) -> bool(0)
        == vec2(0,1) vec2(-0.0,1) -> bool(1)
        ? bool(0) int(1) int(2) -> int(2)
        * mat2x3(1,2,3,4,5,6) vec2(1,10) -> vec3(41,52,63)
        * vec3(1,10,100) mat2x3(1,2,3,4,5,6) -> vec2(321,654)
        * mat2(1,2,3,4) mat3x2(1,0,0,1,1,1) -> mat3x2(1,2,3,4,4,6)
        * float(2) mat2(1,2,3,4) -> mat2(2,4,6,8)",
    );
}

#[test]
fn constructors_and_selections() {
    check(
        "new float(-1.9) -> ivec2(-1,-1)
        new float(-1) ~> uint(0xffffffff)
        new float(3e9) ~> int(2147483647)
        new float(3e9) -> uint(3000000000)
        new int(-1) -> uint64_t(0xffffffffffffffff)
        new uint(0xffffffff) -> int64_t(4294967295)
        new vec2(0.5,0) bool(1) ivec2(0,3) -> bvec4(1,0,1,0)
        new int(2) -> mat3x2(2,0,0,2,0,0)
        new mat2(1,2,3,4) -> mat3(1,2,0,3,4,0,0,0,1)
        new mat2x3(1,2,3,4,5,6) -> mat2(1,2,4,5)
        new mat2(1,2,3,4) -> vec3(1,2,3)
        .zx vec3(1,2,3) -> vec2(3,1)
        [] mat2(1,2,3,4) uint(1) -> vec2(3,4)
        [] vec2(1,2) int(2) ~> float(2)",
    );
}

#[test]
fn fields_and_arrays() {
    let mut types = Types::default();
    let array = Type::short_array(Type::INT, 2);
    let fields = [Type::VEC2, array, Type::BOOL]
        .map(|ty| Field::new(Name::TEMPORARY, ty, Precision::None))
        .into();
    let name = Name::EMPTY;
    let namespace = Namespace::User;
    let kind = StructKind::Global;
    let span = Span::NONE;
    let ty = Type::of_struct(types.add_struct(Struct { name, namespace, kind, fields, span }));
    let make =
        |op, result, operands: &[Constant]| (result, run(&types, op, result, operands).unwrap().1);
    let pair = make(Op::Construct, array, &[constant("int(3)"), constant("int(4)")]);
    let whole =
        make(Op::Construct, ty, &[constant("vec2(1,2)"), pair.clone(), constant("bool(1)")]);
    assert_eq!(make(Op::Field(1), array, &[whole]), pair);
    assert_eq!(make(Op::Length, Type::INT, &[pair]), constant("int(2)"));
}

#[test]
fn functions_of_numbers() {
    check(
        "degrees float(3.14159265) -> float(180)
        atan float(1) float(-1) -> float(2.3561945)
        atan float(0) float(0) ~> float(0)
        pow vec2(2,9) vec2(3,0.5) -> vec2(8,3)
        pow float(-2) float(2) ~> float(4)
        log2 float(0) ~> float(-inf)
        inversesqrt float(4) -> float(0.5)
        abs ivec2(-3,-2147483648) -> ivec2(3,-2147483648)
        sign ivec3(-9,0,9) -> ivec3(-1,0,1)
        roundEven vec3(0.5,1.5,-2.5) -> vec3(0,2,-2)
        fract float(-0.25) -> float(0.75)
        mod vec2(-1,7) float(3) -> vec2(2,1)
        mod float(1) float(0.1) -> float(0)
        modf float(-1.5) -> float(-0.5) float(-1)
        frexp vec2(8,0) -> vec2(0.5,0) ivec2(4,0)
        ldexp float(0.5) int(128) -> float(1.7014118e38)
        ldexp float(1) int(128) ~> float(inf)
        max uvec2(1,0xffffffff) uint(2) -> uvec2(2,0xffffffff)
        clamp float(5) float(2) float(1) ~> float(1)
        mix vec2(0,10) vec2(4,20) float(0.25) -> vec2(1,12.5)
        mix ivec2(1,2) ivec2(3,4) bvec2(1,0) -> ivec2(3,2)
        step float(1) vec2(0.5,1) -> vec2(0,1)
        smoothstep float(0) float(4) vec3(-1,1,5) -> vec3(0,0.15625,1)
        smoothstep float(4) float(0) float(3) ~> float(0.15625)
        notEqual vec2(NaN,1) vec2(NaN,1) -> bvec2(1,0)
        any bvec2(0,1) -> bool(1)
        all bvec2(0,1) -> bool(0)
        dFdx vec2(1,2) -> vec2(0,0)
        distance vec2(1,1) vec2(4,5) -> float(5)
        cross vec3(1,2,3) vec3(4,5,6) -> vec3(-3,6,-3)
        normalize vec2(3,4) -> vec2(0.6,0.8)
        faceforward vec2(1,2) vec2(1,0) vec2(1,0) -> vec2(-1,-2)
        reflect vec2(1,-1) vec2(0,1) -> vec2(1,1)
        refract vec2(1,0) vec2(0,1) float(2) -> vec2(0,0)
        refract vec2(0,-1) vec2(0,1) float(0.5) -> vec2(0,-1)
        outerProduct vec3(1,2,3) vec2(1,10) -> mat2x3(1,2,3,10,20,30)
        transpose mat2x3(1,2,3,4,5,6) -> mat3x2(1,4,2,5,3,6)
        determinant mat3(2,0,1,1,3,2,1,1,4) -> float(18)
        inverse mat2(1,2,3,4) -> mat2(-2,1,1.5,-0.5)",
    );
}

#[test]
fn functions_of_bits() {
    check(
        "floatBitsToInt vec2(1,-2) -> ivec2(0x3f800000,0xc0000000)
        uintBitsToFloat uint(0x7f800000) -> float(inf)
        packUnorm4x8 vec4(0,1,2,0.2) -> uint(0x33ffff00)
        packUnorm2x16 vec2(0.9,0) -> uint(58982)
        packSnorm2x16 vec2(-2,1) -> uint(0x7fff8001)
        unpackSnorm4x8 uint(0x7f008180) -> vec4(-1,-1,0,1)
        packHalf2x16 vec2(1,-65520) -> uint(0xfc003c00)
        packHalf2x16 vec2(5.9604645e-8,1.00048828125) -> uint(0x3c000001)
        unpackHalf2x16 uint(0x7bffc000) -> vec2(-2,65504)
        packDouble2x32 uvec2(0,0x3ff00000) -> double(1)
        unpack8 int(0x80ff0102) -> i8vec4(2,1,-1,-128)
        bitCount ivec2(-1,5) -> ivec2(32,2)
        findLSB ivec2(0,-8) -> ivec2(-1,3)
        findMSB ivec4(0,-1,-8,8) -> ivec4(-1,-1,2,3)
        findMSB uint(0xffffffff) -> int(31)
        bitfieldReverse int(1) -> int(0x80000000)
        bitfieldExtract ivec2(0xf0,0x70) int(4) int(4) -> ivec2(-1,7)
        bitfieldExtract uint(0xf0) int(4) int(0) -> uint(0)
        bitfieldExtract uint(0xf0) int(4) int(29) ~> uint(15)
        bitfieldInsert uint(0xffff) uint(0x12) int(4) int(4) -> uint(0xff2f)
        bitfieldInsert int(1) int(-2) int(0) int(32) -> int(-2)
        uaddCarry uint(0xffffffff) uint(2) -> uint(1) uint(1)
        usubBorrow uvec2(1,2) uvec2(2,1) -> uvec2(0xffffffff,1) uvec2(1,0)
        umulExtended uint(0xffffffff) uint(2) -> uint(1) uint(0xfffffffe)
        imulExtended int(-1) int(2) -> int(-1) int(-2)",
    );
}

#[test]
fn every_half_survives_a_round_trip() {
    for bits in 0..=u64::from(u16::MAX) {
        let value = decode(bits, Scalar::Float16);
        assert!(float(value).is_nan() || encode(value, Scalar::Float16) == bits, "{bits:#x}");
    }
}

/// A value of `ty` made from `bits`, each of which is a small number, an extreme one or any.
fn sample(ty: Type, bits: &mut impl Iterator<Item = u64>) -> Constant {
    let scalar = ty.scalar().unwrap();
    let value = |bits: u64| match bits % 4 {
        0 => convert(Value::Int(bits as i64 >> 60), scalar),
        1 => decode((1 << (scalar.bits() - 1)) - (bits >> 63), scalar),
        _ => decode(bits.rotate_right(2), scalar),
    };
    (ty, bits.take(ty.components() as usize).map(value).collect())
}

fn fits(value: Value, ty: Type) -> bool {
    format!("{:?}", convert(value, ty.scalar().unwrap())) == format!("{value:?}")
}

fn seeded() -> Config {
    Config {
        cases: 16,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_constant_function_gives_a_value_of_its_type(bits: [u64; 31]) {
        let mut bits = bits.into_iter().cycle();
        let functions = Builtin::ALL.iter().filter(|function| function.is_constant());
        // A long vector is never a constant.
        let overloads = functions.flat_map(|function| function.overloads());
        for overload in overloads.filter(|it| !it.result().is_long_vector()) {
            let operands: Vec<_> = inputs(overload).map(|ty| sample(ty, &mut bits)).collect();
            let result = overload.result();
            let answer = run(&Types::default(), Op::Builtin(overload), result, &operands);
            let (_, values) = answer.unwrap_or_else(|| panic!("{overload:?} has no value"));
            prop_assert_eq!(values.len(), result.components() as usize);
            prop_assert!(values.iter().all(|&value| fits(value, result)), "{:?}", overload);
        }
    }

    #[test]
    fn every_typed_operator_gives_a_value_of_its_type(bits: [u64; 31]) {
        let types = Types::default();
        let mut bits = bits.into_iter().cycle();
        let shapes = [(1, 1), (1, 2), (1, 3), (2, 2), (2, 3), (3, 2)];
        for scalar in Scalar::ALL {
            let all = shapes.map(|(columns, rows)| Type::matrix(scalar, columns, rows));
            let all = &all[..if scalar.is_float() { 6 } else { 3 }];
            let pairs = all.iter().flat_map(|left| all.iter().map(move |right| (left, right)));
            for (&left, &right) in pairs {
                for symbol in ["*", "/", "%", "+", "-", "<<", ">>", "<", "==", "^^"] {
                    let op = operator(symbol, &[left, right]);
                    let Some(Op::Binary(op)) = op else { unreachable!() };
                    let Some(result) = typing::binary(&types, op, left, right) else { continue };
                    let operands = [sample(left, &mut bits), sample(right, &mut bits)];
                    let (_, values) = run(&types, Op::Binary(op), result, &operands).unwrap();
                    prop_assert_eq!(values.len(), result.components() as usize);
                    prop_assert!(values.iter().all(|&value| fits(value, result)));
                }
            }
        }
    }

    #[test]
    fn wrong_operands_leave_no_partial_result(
        bits: [u64; 31],
        shapes: [(u8, u8); 5],
        count in 0..5_usize,
    ) {
        let mut bits = bits.into_iter().cycle();
        let [result, types @ ..] = shapes.map(|(scalar, shape)| {
            let columns = u32::from(shape & 3) + 1;
            let rows = u32::from(shape >> 6) + 1;
            Type::matrix(Scalar::ALL[usize::from(scalar % 12)], columns, rows)
        });
        let operands: Vec<_> = types[..count].iter().map(|&ty| sample(ty, &mut bits)).collect();
        let calls = Builtin::ALL.iter().map(|it| Op::Builtin(it.overloads().next().unwrap()));
        let others = [Op::Construct, Op::Index, Op::Field(0), Op::Binary(BinaryOp::Multiply)];
        for op in calls.chain(others) {
            // `run` asserts it.
            run(&Types::default(), op, result, &operands);
        }
    }

    #[test]
    fn an_inverse_undoes_its_matrix(
        cells in prop::array::uniform16(-1.0..1.0),
        size in 2..=4_u32,
    ) {
        let types = Types::default();
        let ty = Type::matrix(Scalar::Double, size, size);
        let identity = |index: usize| f64::from(index.is_multiple_of(size as usize + 1));
        // A dominant diagonal keeps it far from singular.
        let cell = |index: usize| Value::Float(cells[index] + 5.0 * identity(index));
        let matrix = (ty, (0..ty.components() as usize).map(cell).collect());
        let inverse = Op::Builtin(Builtin::Inverse.resolve(&[ty]).unwrap());
        let (_, inverse) = run(&types, inverse, ty, std::slice::from_ref(&matrix)).unwrap();
        let multiply = Op::Binary(BinaryOp::Multiply);
        let (_, product) = run(&types, multiply, ty, &[matrix, (ty, inverse)]).unwrap();
        for (index, &cell) in product.iter().enumerate() {
            prop_assert!((float(cell) - identity(index)).abs() < 1e-12);
        }
    }

    #[test]
    fn a_significand_and_its_exponent_make_the_number(
        x in prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL,
    ) {
        let significand = scale(x, -exponent(x));
        prop_assert!((0.5..1.0).contains(&significand.abs()));
        prop_assert_eq!(scale(significand, exponent(x)), x);
    }
}
