/* Runs FXC and DXC for the tests. It is a Windows program, and starting one under Wine is slow, so
 * it takes one job after another until its input ends.
 *
 * Every message is a length of four bytes, and that many bytes. A job is two messages: the compiler
 * with its arguments, one a line, and the source. An answer is two: the code, which is empty after
 * an error, and a text. That is the errors, or else what D3DReflect says of FXC's code. */
#define COBJMACROS
#include <initguid.h>
#include <windows.h>

#include <d3d11shader.h>
#include <d3dcompiler.h>
#include <fcntl.h>
#include <io.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ARGUMENTS = 1024, LONGEST_TEXT = 1 << 20 };

/* MinGW has no dxcapi.h. These are the first methods of IDxcOperationResult and IDxcCompiler3. An
 * IDxcBlob is an ID3DBlob. */
typedef struct DxcResult {
    const struct {
        void *query_interface, *add_reference;
        ULONG (*release)(struct DxcResult *);
        HRESULT (*get_status)(struct DxcResult *, HRESULT *);
        HRESULT (*get_code)(struct DxcResult *, ID3DBlob **);
        HRESULT (*get_errors)(struct DxcResult *, ID3DBlob **);
    } *methods;
} DxcResult;

typedef struct {
    const char *bytes;
    size_t length;
    UINT encoding;
} DxcBuffer;

typedef struct DxcCompiler {
    const struct {
        void *query_interface, *add_reference, *release;
        HRESULT (*compile)(struct DxcCompiler *, const DxcBuffer *, WCHAR **, UINT32, void *,
                           REFIID, DxcResult **);
    } *methods;
} DxcCompiler;

DEFINE_GUID(CLSID_DxcCompiler, 0x73e22d93, 0xe6ce, 0x47f3, 0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1,
            0xb0);
DEFINE_GUID(IID_DxcCompiler3, 0x228b4687, 0x5a6a, 0x4730, 0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f,
            0x54);
DEFINE_GUID(IID_DxcResult, 0x58346cda, 0xdde7, 0x4497, 0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06,
            0x59);
/* That of d3dcompiler_47. */
DEFINE_GUID(IID_Reflection, 0x8d536ca1, 0x0cca, 0x4956, 0xa8, 0x37, 0x78, 0x69, 0x63, 0x75, 0x55,
            0x84);

static char text[LONGEST_TEXT];
static size_t text_length;

static void say(const char *format, ...) {
    char line[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    size_t length = strlen(line);
    if (text_length + length > sizeof text) return;
    memcpy(text + text_length, line, length);
    text_length += length;
}

static char *read_message(void) {
    UINT32 length;
    if (fread(&length, sizeof length, 1, stdin) != 1) exit(0);
    char *message = calloc(length + 1, 1);
    if (fread(message, 1, length, stdin) != length) exit(1);
    return message;
}

static void write_message(const void *bytes, UINT32 length) {
    fwrite(&length, sizeof length, 1, stdout);
    fwrite(bytes, 1, length, stdout);
}

static void *function_of(const char *library, const char *name) {
    void *function = GetProcAddress(LoadLibraryA(library), name);
    if (function) return function;
    fprintf(stderr, "%s has no %s\n", library, name);
    exit(1);
}

static void say_errors(ID3DBlob *errors) {
    if (!errors) return;
    say("%.*s", (int)ID3D10Blob_GetBufferSize(errors), ID3D10Blob_GetBufferPointer(errors));
    ID3D10Blob_Release(errors);
}

/* Says the offset of each leaf of `type`, within the first element of each array. */
static void describe_member(const char *path, ID3D11ShaderReflectionType *type, UINT start) {
    D3D11_SHADER_TYPE_DESC description;
    type->lpVtbl->GetDesc(type, &description);
    UINT offset = start + description.Offset;
    const char *element = description.Elements ? "[0]" : "";
    if (!description.Members) say("member %s%s %u\n", path, element, offset);
    for (UINT i = 0; i < description.Members; i++) {
        char inner[1024];
        const char *name = type->lpVtbl->GetMemberTypeName(type, i);
        snprintf(inner, sizeof inner, "%s%s.%s", path, element, name);
        describe_member(inner, type->lpVtbl->GetMemberTypeByIndex(type, i), offset);
    }
}

static void describe_buffer(ID3D11ShaderReflectionConstantBuffer *buffer) {
    D3D11_SHADER_BUFFER_DESC description;
    buffer->lpVtbl->GetDesc(buffer, &description);
    for (UINT i = 0; i < description.Variables; i++) {
        ID3D11ShaderReflectionVariable *member = buffer->lpVtbl->GetVariableByIndex(buffer, i);
        D3D11_SHADER_VARIABLE_DESC variable;
        member->lpVtbl->GetDesc(member, &variable);
        describe_member(variable.Name, member->lpVtbl->GetType(member), variable.StartOffset);
    }
}

static void describe_port(const char *kind, const D3D11_SIGNATURE_PARAMETER_DESC *port) {
    say("%s %s%u %u %u\n", kind, port->SemanticName, port->SemanticIndex, port->Register,
        port->Mask);
}

static void describe(ID3DBlob *code) {
    HRESULT (*reflect)(void *, SIZE_T, REFIID, ID3D11ShaderReflection **) =
        function_of("d3dcompiler_47.dll", "D3DReflect");
    ID3D11ShaderReflection *shader;
    if (FAILED(reflect(ID3D10Blob_GetBufferPointer(code), ID3D10Blob_GetBufferSize(code),
                       &IID_Reflection, &shader))) {
        exit(1);
    }
    D3D11_SHADER_DESC counts;
    shader->lpVtbl->GetDesc(shader, &counts);
    for (UINT i = 0; i < counts.BoundResources; i++) {
        D3D11_SHADER_INPUT_BIND_DESC bound;
        shader->lpVtbl->GetResourceBindingDesc(shader, i, &bound);
        say("resource %s %u %u\n", bound.Name, bound.Type, bound.BindPoint);
        if (bound.Type == D3D_SIT_CBUFFER) {
            describe_buffer(shader->lpVtbl->GetConstantBufferByName(shader, bound.Name));
        }
    }
    D3D11_SIGNATURE_PARAMETER_DESC port;
    for (UINT i = 0; i < counts.InputParameters; i++) {
        shader->lpVtbl->GetInputParameterDesc(shader, i, &port);
        describe_port("input", &port);
    }
    for (UINT i = 0; i < counts.OutputParameters; i++) {
        shader->lpVtbl->GetOutputParameterDesc(shader, i, &port);
        describe_port("output", &port);
    }
    for (UINT i = 0; i < counts.PatchConstantParameters; i++) {
        shader->lpVtbl->GetPatchConstantParameterDesc(shader, i, &port);
        describe_port("patch", &port);
    }
    shader->lpVtbl->Release(shader);
}

static ID3DBlob *run_fxc(const char *source, const char *profile) {
    pD3DCompile compile = function_of("d3dcompiler_47.dll", "D3DCompile");
    UINT flags = D3DCOMPILE_ENABLE_STRICTNESS | D3DCOMPILE_ENABLE_UNBOUNDED_DESCRIPTOR_TABLES;
    ID3DBlob *code = NULL, *errors = NULL;
    if (FAILED(compile(source, strlen(source), "shader", NULL, NULL, "main", profile, flags, 0,
                       &code, &errors))) {
        say_errors(errors);
        return NULL;
    }
    describe(code);
    return code;
}

/* Its arguments are the rest of what `strtok` is cutting. */
static ID3DBlob *run_dxc(const char *source) {
    static DxcCompiler *compiler;
    HRESULT (*create)(REFCLSID, REFIID, DxcCompiler **) =
        function_of("dxcompiler.dll", "DxcCreateInstance");
    if (!compiler && FAILED(create(&CLSID_DxcCompiler, &IID_DxcCompiler3, &compiler))) exit(1);

    static WCHAR words[MOST_ARGUMENTS][64], *arguments[MOST_ARGUMENTS];
    UINT32 count = 0;
    for (char *word; count < MOST_ARGUMENTS && (word = strtok(NULL, "\n")); count++) {
        MultiByteToWideChar(CP_UTF8, 0, word, -1, words[count], ARRAYSIZE(words[count]));
        arguments[count] = words[count];
    }
    DxcBuffer buffer = {source, strlen(source), CP_UTF8};
    DxcResult *result = NULL;
    HRESULT status = compiler->methods->compile(compiler, &buffer, arguments, count, NULL,
                                                &IID_DxcResult, &result);
    if (FAILED(status)) {
        say("DXC fails with %#lx", status);
        return NULL;
    }
    ID3DBlob *code = NULL, *errors = NULL;
    result->methods->get_status(result, &status);
    if (SUCCEEDED(status)) result->methods->get_code(result, &code);
    result->methods->get_errors(result, &errors);
    say_errors(errors);
    result->methods->release(result);
    return code;
}

int main(void) {
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    for (;;) {
        char *command = read_message();
        char *source = read_message();
        text_length = 0;
        BOOL is_fxc = strcmp(strtok(command, "\n"), "fxc") == 0;
        ID3DBlob *code = is_fxc ? run_fxc(source, strtok(NULL, "\n")) : run_dxc(source);
        if (code) {
            write_message(ID3D10Blob_GetBufferPointer(code), ID3D10Blob_GetBufferSize(code));
            ID3D10Blob_Release(code);
        } else {
            write_message("", 0);
        }
        write_message(text, text_length);
        fflush(stdout);
        free(command);
        free(source);
    }
}
