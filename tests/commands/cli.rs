//! What the `crdsmith` binary is, as a program that this package's tests can run.

fn main() -> std::process::ExitCode {
    crdsmith_gen::main()
}
