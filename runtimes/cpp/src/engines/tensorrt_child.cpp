#include "engines/tensorrt_child.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "snf/errors.hpp"
#include "text.hpp"

namespace snf {

void build_in_child(const fs::path& graph, const fs::path& engine, std::size_t max_batch, int gpu) {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(&build_in_child), &library);
    const auto program = fs::path(library.dli_fname).parent_path() / "snf-build-engine";
    const auto log = engine.parent_path() / "log";
    std::string words[] = {program, graph, engine, std::to_string(max_batch), std::to_string(gpu)};
    char* arguments[] = {words[0].data(), words[1].data(), words[2].data(), words[3].data(), words[4].data(), nullptr};

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    pid_t child;
    const int error = posix_spawn(&child, program.c_str(), &actions, nullptr, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error) {
        throw UnavailableError(text("Cannot run ", program, ": ", std::generic_category().message(error),
                                    ". Install it beside the library."));
    }
    while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
    // An application that ignores SIGCHLD gets no exit status. The engine appears only once it is whole.
    if (std::error_code ignored; !fs::exists(engine, ignored)) {
        const auto said = read_file(log);
        throw UnavailableError("TensorRT could not build the engine: " +
                               (said.empty() ? "it crashed" : said.substr(said.size() > 600 ? said.size() - 600 : 0)));
    }
}

}  // namespace snf
