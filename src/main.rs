//! The `chessland` command.

fn main() -> std::process::ExitCode {
    chessland::cli::main()
}
