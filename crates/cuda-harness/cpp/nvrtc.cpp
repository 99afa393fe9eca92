// A stand-in for libnvrtc. It has g++ compile a source into a library for the stand-in driver, and
// keeps the library under the hash of the source.

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstring>
#include <string>

using std::string;

namespace {

struct Program {
    string source, log, image;
};

string quoted(const string& path) { return "'" + path + "'"; }

bool write(const string& path, const string& text) {
    FILE* file = fopen(path.c_str(), "w");
    return file && (fputs(text.c_str(), file) >= 0) & (fclose(file) == 0);
}

bool execute(const string& command, string& output) {
    FILE* pipe = popen((command + " 2>&1").c_str(), "r");
    if (!pipe) return false;
    output.clear();
    for (int c; (c = getc_unlocked(pipe)) != EOF;) output += c;
    return pclose(pipe) == 0;
}

// An Entry for each `__launch_bounds__(bounds) name(` of a preprocessed source.
string entries(const string& text) {
    const string marker = "__launch_bounds__(";
    string lines;
    for (size_t at = 0; (at = text.find(marker, at)) != string::npos;) {
        size_t first = at += marker.size();
        for (int depth = 1; depth > 0; at++) depth += (text.at(at) == '(') - (text.at(at) == ')');
        string bounds = text.substr(first, at - first);
        at = text.find_first_not_of(" \n", at);
        string name = text.substr(at, text.find('(', at) - at);
        lines += "Entry entry_" + name + " = harness_entry<" + name + ">(" + name + ", " + bounds +
                 ";\n";
    }
    return lines;
}

// The sanitizers' own libraries are left out: memory.cpp defines what their checks call.
string flags() {
    string flags =
        "-O2 -shared -fPIC -fno-plt -fno-exceptions -fno-strict-aliasing -fno-math-errno"
        " -fno-semantic-interposition -fno-tree-loop-distribute-patterns -ffp-contract=fast"
        " -fsanitize=thread,alignment -fno-sanitize-recover=alignment"
        " --param=tsan-instrument-func-entry-exit=0 -nodefaultlibs"
        " -D__global__= '-D__launch_bounds__(...)='";
#ifdef __x86_64__
    if (__builtin_cpu_supports("fma")) flags += " -mfma";
#endif
    return flags;
}

bool build(Program& program, const string& library) {
    static std::atomic<int> drafts;
    string draft = library + "." + std::to_string(getpid()) + "." + std::to_string(drafts++);
    string path = draft + ".cpp", text;
    string compiler = "g++ -std=c++17 -include " + quoted(SOURCES "/cuda.h") + " " + quoted(path);
    string libraries = " -L" + quoted(DIRECTORY) + " -lcuda -lm -lc -lgcc";
    bool built = write(path, program.source) && execute(compiler + " -E -P", text) &&
                 write(path, program.source + entries(text)) &&
                 execute(compiler + " " + flags() + libraries + " -o " + quoted(draft), text) &&
                 rename(draft.c_str(), library.c_str()) == 0;
    if (!built) program.log = text;
    remove(path.c_str());
    return built;
}

int size_of(const string& text, size_t* size) { return *size = text.size() + 1, 0; }
int copy(const string& text, char* out) { return strcpy(out, text.c_str()), 0; }

}  // namespace

extern "C" {

int nvrtcVersion(int* major, int* minor) { return *major = 12, *minor = 9, 0; }

int nvrtcCreateProgram(Program** program, const char* source, const char*, int, void*, void*) {
    return *program = new Program{source}, 0;
}

int nvrtcCompileProgram(Program* program, int count, const char** options) {
    constexpr int COMPILATION_FAILED = 6;
    int arch = 0;
    for (int i = 0; i < count; i++) sscanf(options[i], "--gpu-architecture=sm_%d", &arch);
    string library =
        DIRECTORY "/" + std::to_string(std::hash<string>()(flags() + program->source)) + ".so";
    if (access(library.c_str(), R_OK) != 0 && !build(*program, library)) return COMPILATION_FAILED;
    program->image = std::to_string(arch) + " " + library;
    return 0;
}

int nvrtcGetProgramLogSize(Program* program, size_t* size) { return size_of(program->log, size); }
int nvrtcGetProgramLog(Program* program, char* log) { return copy(program->log, log); }
int nvrtcGetCUBINSize(Program* program, size_t* size) { return size_of(program->image, size); }
int nvrtcGetCUBIN(Program* program, char* image) { return copy(program->image, image); }
int nvrtcDestroyProgram(Program** program) { return delete *program, 0; }
}
