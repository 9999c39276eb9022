// Atomics and barriers with a scope and semantics: GL_KHR_memory_scope_semantics.

@in KHR_memory_scope_semantics
keyword devicecoherent queuefamilycoherent workgroupcoherent subgroupcoherent nonprivate;
const int gl_ScopeDevice = 1;
const int gl_ScopeWorkgroup = 2;
const int gl_ScopeSubgroup = 3;
const int gl_ScopeInvocation = 4;
const int gl_ScopeQueueFamily = 5;
const int gl_SemanticsRelaxed = 0;
const int gl_SemanticsAcquire = 2;
const int gl_SemanticsRelease = 4;
const int gl_SemanticsAcquireRelease = 8;
const int gl_SemanticsMakeAvailable = 8192;
const int gl_SemanticsMakeVisible = 16384;
const int gl_SemanticsVolatile = 32768;
const int gl_StorageSemanticsNone = 0;
const int gl_StorageSemanticsBuffer = 64;
const int gl_StorageSemanticsShared = 256;
const int gl_StorageSemanticsImage = 2048;
const int gl_StorageSemanticsOutput = 4096;
@in EXT_nontemporal_keyword
keyword nontemporal;

@effect SideEffect
@in KHR_memory_scope_semantics
void controlBarrier(int execution, int scope, StorageSemantics int storage, Constant int semantics);
void memoryBarrier(int scope, StorageSemantics int storage, Constant int semantics);

@for Integer | int | uint | int64_t | uint64_t
@for Number | Integer | real
@for arithmetic | atomicAdd | atomicMin | atomicMax | atomicExchange
@for bitwise | atomicAnd | atomicOr | atomicXor
highp Number arithmetic(Memory Number mem, Number data, int scope, StorageSemantics int storage,
    Constant int semantics);
highp Integer bitwise(Memory Integer mem, Integer data, int scope, StorageSemantics int storage,
    Constant int semantics);
highp Integer atomicCompSwap(Memory Integer mem, Integer compare, Integer data, int scope,
    StorageSemantics int storageEqual, Constant int semanticsEqual,
    StorageSemantics int storageUnequal, Constant int semanticsUnequal);
highp Number atomicLoad(in Memory Number mem, int scope, StorageSemantics int storage,
    Constant int semantics);
void atomicStore(out Memory Number mem, Number data, int scope, StorageSemantics int storage,
    Constant int semantics);

// A sampler type needs no `@in` of its own, and neither does an image of 64-bit texels.
@for FloatImage IntImage UintImage Int64Image Uint64Image Point
    | image2D iimage2D uimage2D i64image2D u64image2D ivec2
    | image3D iimage3D uimage3D i64image3D u64image3D ivec3
    | imageCube iimageCube uimageCube i64imageCube u64imageCube ivec3
    | image2DArray iimage2DArray uimage2DArray i64image2DArray u64image2DArray ivec3
    | imageBuffer iimageBuffer uimageBuffer i64imageBuffer u64imageBuffer int
    | imageCubeArray iimageCubeArray uimageCubeArray i64imageCubeArray u64imageCubeArray ivec3
    | image1D iimage1D uimage1D i64image1D u64image1D int
    | image1DArray iimage1DArray uimage1DArray i64image1DArray u64image1DArray ivec2
    | image2DRect iimage2DRect uimage2DRect i64image2DRect u64image2DRect ivec2
@for FloatImageMS IntImageMS UintImageMS Int64ImageMS Uint64ImageMS PointMS
    | image2DMS iimage2DMS uimage2DMS i64image2DMS u64image2DMS ivec2
    | image2DMSArray iimage2DMSArray uimage2DMSArray i64image2DMSArray u64image2DMSArray ivec3
@for Integer IntegerImage IntegerImageMS
    | int IntImage IntImageMS | uint UintImage UintImageMS
    | int64_t Int64Image Int64ImageMS | uint64_t Uint64Image Uint64ImageMS
@for Number Image ImageMS | Integer IntegerImage IntegerImageMS | float FloatImage FloatImageMS
@for arithmetic | imageAtomicAdd | imageAtomicMin | imageAtomicMax | imageAtomicExchange
@for bitwise | imageAtomicAnd | imageAtomicOr | imageAtomicXor
highp Number arithmetic(ImageAtomic Image image, Point P, Number data,
    int scope, StorageSemantics int storage, Constant int semantics);
highp Number arithmetic(ImageAtomic ImageMS image, PointMS P, int sample, Number data,
    int scope, StorageSemantics int storage, Constant int semantics);
highp Integer bitwise(ImageAtomic IntegerImage image, Point P, Integer data,
    int scope, StorageSemantics int storage, Constant int semantics);
highp Integer bitwise(ImageAtomic IntegerImageMS image, PointMS P, int sample, Integer data,
    int scope, StorageSemantics int storage, Constant int semantics);
highp Integer imageAtomicCompSwap(ImageAtomic IntegerImage image, Point P, Integer compare,
    Integer data, int scope, StorageSemantics int storageEqual, Constant int semanticsEqual,
    StorageSemantics int storageUnequal, Constant int semanticsUnequal);
highp Integer imageAtomicCompSwap(ImageAtomic IntegerImageMS image, PointMS P, int sample,
    Integer compare, Integer data, int scope, StorageSemantics int storageEqual,
    Constant int semanticsEqual, StorageSemantics int storageUnequal,
    Constant int semanticsUnequal);
highp Number imageAtomicLoad(ImageAtomic Image image, Point P,
    int scope, StorageSemantics int storage, Constant int semantics);
highp Number imageAtomicLoad(ImageAtomic ImageMS image, PointMS P, int sample,
    int scope, StorageSemantics int storage, Constant int semantics);
void imageAtomicStore(ImageAtomic Image image, Point P, Number data,
    int scope, StorageSemantics int storage, Constant int semantics);
void imageAtomicStore(ImageAtomic ImageMS image, PointMS P, int sample, Number data,
    int scope, StorageSemantics int storage, Constant int semantics);

@in EXT_shader_atomic_float2
@for extremum imageExtremum | atomicMin imageAtomicMin | atomicMax imageAtomicMax
float16_t atomicAdd(Memory float16_t mem, float16_t data);
float16_t atomicExchange(Memory float16_t mem, float16_t data);
real extremum(Memory real mem, real data);
highp float imageExtremum(ImageAtomic FloatImage image, Point P, float data);
highp float imageExtremum(ImageAtomic FloatImageMS image, PointMS P, int sample, float data);

@in EXT_shader_image_int64
type Int64Image Uint64Image Int64ImageMS Uint64ImageMS;
@for Wide Texel WideImage WideImageMS
    | int64_t i64vec4 Int64Image Int64ImageMS | uint64_t u64vec4 Uint64Image Uint64ImageMS
@for operation | arithmetic | bitwise
Wide operation(ImageAtomic WideImage image, Point P, Wide data);
Wide operation(ImageAtomic WideImageMS image, PointMS P, int sample, Wide data);
Wide imageAtomicCompSwap(ImageAtomic WideImage image, Point P, Wide compare, Wide data);
Wide imageAtomicCompSwap(ImageAtomic WideImageMS image, PointMS P, int sample, Wide compare,
    Wide data);
Texel imageLoad(ImageRead WideImage image, Point P);
Texel imageLoad(ImageRead WideImageMS image, PointMS P, int sample);
int sparseImageLoadARB(ImageRead WideImage image, Point P, out Texel texel);
int sparseImageLoadARB(ImageRead WideImageMS image, PointMS P, int sample, out Texel texel);
void imageStore(ImageWrite WideImage image, Point P, Texel data);
void imageStore(ImageWrite WideImageMS image, PointMS P, int sample, Texel data);
highp PointMS imageSize(WideImageMS image);
int imageSamples(WideImageMS image);
@for Size Signed Unsigned
    | ivec2 i64image2D u64image2D | ivec3 i64image3D u64image3D | ivec2 i64imageCube u64imageCube
    | ivec3 i64image2DArray u64image2DArray | int i64imageBuffer u64imageBuffer
    | ivec3 i64imageCubeArray u64imageCubeArray | int i64image1D u64image1D
    | ivec2 i64image1DArray u64image1DArray | ivec2 i64image2DRect u64image2DRect
highp Size imageSize(Signed image);
highp Size imageSize(Unsigned image);

@in EXT_split_barrier Compute
void controlBarrierArrive([, int execution, int scope, StorageSemantics int storage,
    Constant int semantics]);
void controlBarrierWait([, int execution, int scope, StorageSemantics int storage,
    Constant int semantics]);
