#pragma once

#include <stdexcept>

#include <fauxscope/core/text.hpp>

namespace fauxscope {

/// The base of everything that fauxscope throws. Thrown itself when the machine fails a job, as
/// with a full disk.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The caller can mend this by changing what they passed.
struct InputError : Error {
    using Error::Error;
};

/// An unknown key, or a value that is out of range or contradicts another.
struct ParameterError : InputError {
    using InputError::InputError;
};

/// A file that is missing, damaged or of the wrong kind.
struct FileError : InputError {
    using InputError::InputError;
};

/// A job past one of the limits in `limits`.
struct LimitError : InputError {
    using InputError::InputError;
};

/// The executor asked the job to stop.
struct Cancelled : Error {
    Cancelled() : Error("The job was cancelled.") {}
};

}  // namespace fauxscope
