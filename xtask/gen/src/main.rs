//! The `crdsmith` binary: the commands that work from files, for a project that has no xtask.

fn main() -> std::process::ExitCode {
    crdsmith_gen::main()
}
