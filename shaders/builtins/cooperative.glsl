// Cooperative matrices, and the tensors that they are loaded from.

@in KHR_cooperative_matrix
keyword coopmat;
const int gl_MatrixUseA = 0;
const int gl_MatrixUseB = 1;
const int gl_MatrixUseAccumulator = 2;
const int gl_MatrixOperandsSaturatingAccumulation = 16;
const int gl_CooperativeMatrixLayoutRowMajor = 0;
const int gl_CooperativeMatrixLayoutColumnMajor = 1;
@capability CooperativeMatrixLayoutsARM
const int gl_CooperativeMatrixLayoutRowBlockedInterleavedARM = 4202;
const int gl_CooperativeMatrixLayoutColumnBlockedInterleavedARM = 4203;

@for Offset | uint | uint64_t
@in KHR_cooperative_matrix
@effect ReadsMemory
void coopMatLoad(out coopmat m, in Memory array buffer, Offset element, uint stride,
    Constant int layout);
@effect SideEffect
void coopMatStore(coopmat m, out Memory array buffer, Offset element, uint stride,
    Constant int layout);
@effect Derivative
coopmat coopMatMulAdd(coopmat a, coopmat b, coopmat c [, Literal int operands]);

@in EXT_cooperative_matrix_maintenance1
const int gl_CooperativeMatrixReduceRowEXT = 1;
const int gl_CooperativeMatrixReduceColumnEXT = 2;
const int gl_CooperativeMatrixReduceRowAndColumnEXT = 3;
const int gl_CooperativeMatrixReduce2x2EXT = 4;
@effect SideEffect
void coopMatReduceEXT(out coopmat result, coopmat m, Literal int mask, function combine)
    : CooperativeMatrixReduceNV;
void coopMatPerElementEXT(out coopmat result, coopmat m, function operation, ...)
    : CooperativeMatrixPerElementOpNV;
@effect Derivative
void coopMatTransposeEXT(out coopmat result, coopmat m);
@effect Pure
@capability 5438 // CooperativeMatrixGetCoordinateEXT
uvec2 coopMatGetCoordinateEXT(coopmat m, uint index) : 5363; // OpCooperativeMatrixGetCoordinateEXT

@in NV_cooperative_matrix2
keyword tensorLayoutNV tensorViewNV;
const int gl_CooperativeMatrixReduceRowNV = 1;
const int gl_CooperativeMatrixReduceColumnNV = 2;
const int gl_CooperativeMatrixReduceRowAndColumnNV = 3;
const int gl_CooperativeMatrixReduce2x2NV = 4;
const int gl_CooperativeMatrixClampModeUndefinedNV = 0;
const int gl_CooperativeMatrixClampModeConstantNV = 1;
const int gl_CooperativeMatrixClampModeClampToEdgeNV = 2;
const int gl_CooperativeMatrixClampModeRepeatNV = 3;
const int gl_CooperativeMatrixClampModeMirrorRepeatNV = 4;
void coopMatReduceNV(out coopmat result, coopmat m, Literal int mask, function combine)
    = coopMatReduceEXT : CooperativeMatrixReduceNV;
void coopMatPerElementNV(out coopmat result, coopmat m, function operation, ...)
    = coopMatPerElementEXT : CooperativeMatrixPerElementOpNV;
void coopMatTransposeNV(out coopmat result, coopmat m) = coopMatTransposeEXT;

// The values of the arguments give the type of the result.
tensorLayoutNV createTensorLayoutNV(Constant uint dimensions [, Constant uint clampMode]);
tensorViewNV createTensorViewNV(Constant uint dimensions [, Constant bool hasDimensions
    [, Constant uint p0 [, Constant uint p1 [, Constant uint p2 [, Constant uint p3
    [, Constant uint p4]]]]]]);
@for Tensor setter instruction
    | tensorLayoutNV setTensorLayoutBlockSizeNV TensorLayoutSetBlockSizeNV
    | tensorLayoutNV setTensorLayoutDimensionNV TensorLayoutSetDimensionNV
    | tensorLayoutNV setTensorLayoutStrideNV TensorLayoutSetStrideNV
    | tensorViewNV setTensorViewDimensionsNV TensorViewSetDimensionNV
    | tensorViewNV setTensorViewStrideNV TensorViewSetStrideNV
Tensor setter(Tensor t, uint d0 [, uint d1 [, uint d2 [, uint d3 [, uint d4]]]]) : instruction;
tensorLayoutNV sliceTensorLayoutNV(tensorLayoutNV t, uint offset0, uint span0 [, uint offset1,
    uint span1 [, uint offset2, uint span2 [, uint offset3, uint span3 [, uint offset4,
    uint span4]]]]) : TensorLayoutSliceNV;
tensorLayoutNV setTensorLayoutClampValueNV(tensorLayoutNV t, uint value)
    : TensorLayoutSetClampValueNV;
tensorViewNV setTensorViewClipNV(tensorViewNV v, uint rowOffset, uint rowSpan, uint columnOffset,
    uint columnSpan) : TensorViewSetClipNV;

@effect SideEffect
void coopMatLoadTensorNV(inout coopmat m, in Memory array buffer, Offset element, tensorLayoutNV t
    [, function decode [, function decodeVector]]);
void coopMatLoadTensorNV(inout coopmat m, in Memory array buffer, Offset element, tensorLayoutNV t,
    tensorViewNV v [, function decode [, function decodeVector]]);
void coopMatStoreTensorNV(coopmat m, out Memory array buffer, Offset element, tensorLayoutNV t
    [, tensorViewNV v]);
