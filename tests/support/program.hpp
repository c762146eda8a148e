#pragma once

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <fauxscope/io/file.hpp>

struct Outcome {
    int status = 0;  ///< The exit status, or minus the signal that killed it.
    std::string out, err;
    double cpu_s = 0, peak_mib = 0;
};

/// The `fauxscope` program, started in `folder`.
class Program {
public:
    /// `command` is cut at its spaces. `setup` runs in the new process, before the program.
    Program(const std::filesystem::path& folder, const std::string& command,
            const std::function<void()>& setup = {}) {
        std::vector<std::string> words{FAUXSCOPE_PROGRAM};
        if (!command.empty())
            for (const auto word : fauxscope::split(command, " ")) words.emplace_back(word);
        std::vector<char*> arguments(words.size() + 1);
        for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
        id_ = out_ && err_ ? fork() : -1;
        if (id_ < 0) throw fauxscope::Error("Could not start the program.");
        if (id_ > 0) return;
        dup2(fileno(out_.get()), STDOUT_FILENO);
        dup2(fileno(err_.get()), STDERR_FILENO);
        std::signal(SIGINT, SIG_DFL);
        if (setup) setup();
        if (chdir(folder.c_str()) == 0) execv(arguments[0], arguments.data());
        _exit(127);
    }

    bool running() const {
        siginfo_t ended{};
        return waitid(P_PID, id_, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0;
    }
    void send(int signal) const { kill(id_, signal); }

    Outcome wait() const {
        int status = 0;
        rusage usage{};
        wait4(id_, &status, 0, &usage);
        const auto seconds = [](const timeval& time) { return time.tv_sec + time.tv_usec * 1e-6; };
        return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), text_of(out_),
                text_of(err_), seconds(usage.ru_utime) + seconds(usage.ru_stime),
                usage.ru_maxrss / 1024.0};
    }

private:
    using File = fauxscope::detail::FileHandle;

    static std::string text_of(const File& file) {
        fauxscope::detail::seek_file(file.get(), 0);
        return fauxscope::detail::read_some(file.get(), 1 << 20, "the program's output");
    }

    File out_{std::tmpfile()}, err_{std::tmpfile()};
    pid_t id_ = -1;
};
