// Counters, atomics, images and barriers: GLSL 4.60, 8.10 to 8.12, 8.16, 8.17 and 8.19.

@effect ReadsMemory
@in es=310 gl=420 ARB_shader_atomic_counters OpenGl
highp uint atomicCounter(atomic_uint c);
@effect SideEffect
highp uint atomicCounterIncrement(atomic_uint c);
highp uint atomicCounterDecrement(atomic_uint c);
@for operation suffixed
    | atomicCounterAdd atomicCounterAddARB | atomicCounterSubtract atomicCounterSubtractARB
    | atomicCounterMin atomicCounterMinARB | atomicCounterMax atomicCounterMaxARB
    | atomicCounterAnd atomicCounterAndARB | atomicCounterOr atomicCounterOrARB
    | atomicCounterXor atomicCounterXorARB | atomicCounterExchange atomicCounterExchangeARB
@in gl=460 OpenGl
uint operation(atomic_uint c, uint data);
uint atomicCounterCompSwap(atomic_uint c, uint compare, uint data);
@in ARB_shader_atomic_counter_ops OpenGl
uint suffixed(atomic_uint c, uint data) = operation;
uint atomicCounterCompSwapARB(atomic_uint c, uint compare, uint data) = atomicCounterCompSwap;

@for operation | atomicAdd | atomicMin | atomicMax | atomicAnd | atomicOr | atomicXor | atomicExchange
@in es=310 gl=430 ARB_shader_storage_buffer_object ARB_compute_shader
highp int32 operation(Memory int32 mem, int32 data);
highp int32 atomicCompSwap(Memory int32 mem, int32 compare, int32 data);
@in EXT_shader_atomic_int64 NV_shader_atomic_int64
@for int64 | int64_t | uint64_t
int64 operation(Memory int64 mem, int64 data);
int64 atomicCompSwap(Memory int64 mem, int64 compare, int64 data);
@in EXT_shader_atomic_float
double atomicAdd(Memory double mem, double data);
double atomicExchange(Memory double mem, double data);
@in EXT_shader_atomic_float NV_shader_atomic_float
highp float atomicAdd(Memory float mem, float data);
@in EXT_shader_atomic_float NV_shader_atomic_float INTEL_shader_atomic_float_minmax
highp float atomicExchange(Memory float mem, float data);
@in INTEL_shader_atomic_float_minmax
float atomicMin(Memory float mem, float data);
float atomicMax(Memory float mem, float data);
float atomicCompSwap(Memory float mem, float compare, float data);

@for Image FloatImage IntImage UintImage Point Size
    | gimage2D image2D iimage2D uimage2D ivec2 ivec2
    | gimage3D image3D iimage3D uimage3D ivec3 ivec3
    | gimageCube imageCube iimageCube uimageCube ivec3 ivec2
    | gimage2DArray image2DArray iimage2DArray uimage2DArray ivec3 ivec3
    | gimageBuffer imageBuffer iimageBuffer uimageBuffer int int
    | gimageCubeArray imageCubeArray iimageCubeArray uimageCubeArray ivec3 ivec3
    | gimage1D image1D iimage1D uimage1D int int
    | gimage1DArray image1DArray iimage1DArray uimage1DArray ivec2 ivec2
    | gimage2DRect image2DRect iimage2DRect uimage2DRect ivec2 ivec2
@for ImageMS FloatImageMS IntImageMS UintImageMS PointMS
    | gimage2DMS image2DMS iimage2DMS uimage2DMS ivec2
    | gimage2DMSArray image2DMSArray iimage2DMSArray uimage2DMSArray ivec3
@for Number AtomicImage AtomicImageMS | int IntImage IntImageMS | uint UintImage UintImageMS
@for operation
    | imageAtomicAdd | imageAtomicMin | imageAtomicMax | imageAtomicAnd | imageAtomicOr | imageAtomicXor
    | imageAtomicExchange

@effect Pure
@in es=310 gl=430 ARB_shader_image_size
highp Size imageSize(Image image);
highp PointMS imageSize(ImageMS image);
@in gl=450 ARB_shader_texture_image_samples
int imageSamples(ImageMS image);
@effect ReadsMemory
@in es=310 gl=420 ARB_shader_image_load_store
gvec4 imageLoad(ImageRead Image image, Point P);
gvec4 imageLoad(ImageRead ImageMS image, PointMS P, int sample);
@effect SideEffect
void imageStore(ImageWrite Image image, Point P, gvec4 data);
void imageStore(ImageWrite ImageMS image, PointMS P, int sample, gvec4 data);
@in es=320 gl=420 OES_shader_image_atomic ARB_shader_image_load_store
highp Number operation(ImageAtomic AtomicImage image, Point P, Number data);
highp Number operation(ImageAtomic AtomicImageMS image, PointMS P, int sample, Number data);
highp Number imageAtomicCompSwap(ImageAtomic AtomicImage image, Point P, Number compare, Number data);
highp Number imageAtomicCompSwap(ImageAtomic AtomicImageMS image, PointMS P, int sample, Number compare, Number data);
@in es=320 gl=450 OES_shader_image_atomic EXT_shader_atomic_float NV_shader_atomic_float ARB_ES3_1_compatibility
highp float imageAtomicExchange(ImageAtomic FloatImage image, Point P, float data);
highp float imageAtomicExchange(ImageAtomic FloatImageMS image, PointMS P, int sample, float data);
@in EXT_shader_atomic_float NV_shader_atomic_float
highp float imageAtomicAdd(ImageAtomic FloatImage image, Point P, float data);
highp float imageAtomicAdd(ImageAtomic FloatImageMS image, PointMS P, int sample, float data);

@effect ReadsMemory
@in ARB_sparse_texture2
@for Image Point
    | gimage2D ivec2 | gimage3D ivec3 | gimage2DRect ivec2 | gimageCube ivec3
    | gimage2DArray ivec3 | gimageCubeArray ivec3
int sparseImageLoadARB(ImageRead Image image, Point P, out gvec4 texel);
int sparseImageLoadARB(ImageRead ImageMS image, PointMS P, int sample, out gvec4 texel);
@in es=310 gl=140 Fragment Vulkan
gvec4 subpassLoad(gsubpassInput subpass);
gvec4 subpassLoad(gsubpassInputMS subpass, int sample);

@effect SideEffect
@in es=310 gl=150 TessControl Compute Task Mesh
void barrier();
@in es=310 gl=420 ARB_shader_image_load_store ARB_compute_shader
void memoryBarrier();
@in es=310 gl=430 ARB_compute_shader
void memoryBarrierBuffer();
void memoryBarrierImage();
@in es=310 gl=430 ARB_compute_shader OpenGl
void memoryBarrierAtomicCounter();
@in es=310 gl=430 ARB_compute_shader Compute Task Mesh
void memoryBarrierShared();
void groupMemoryBarrier();
@in ARB_fragment_shader_interlock Fragment
void beginInvocationInterlockARB() : BeginInvocationInterlockEXT;
void endInvocationInterlockARB() : EndInvocationInterlockEXT;
@in NV_fragment_shader_interlock Fragment
void beginInvocationInterlockNV() = beginInvocationInterlockARB : BeginInvocationInterlockEXT;
void endInvocationInterlockNV() = endInvocationInterlockARB : EndInvocationInterlockEXT;
