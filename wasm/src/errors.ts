/** The class of error in the C++ library. All but `Error` can be mended by changing the input. */
export type ErrorKind = "Error" | "InputError" | "ParameterError" | "FileError" | "LimitError";

/** What every call throws. The message names the value, the cause and the fix. */
export class FauxscopeError extends Error {
  override readonly name = "FauxscopeError";

  constructor(
    readonly kind: ErrorKind,
    message: string,
  ) {
    super(message);
  }
}
