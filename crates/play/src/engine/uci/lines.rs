//! Reads UCI's lines, which may end in any mix of CR and LF and have any white space between their words.

use std::io::{self, BufRead};

/// Longer lines are split, so that a program that prints no line end cannot fill the memory.
const LONGEST_LINE: usize = 1 << 17;

/// The next line from the first of `commands` on, with one space between its words, or `None` at the end of the input.
/// The protocol says to skip unknown words and try the rest of the line, so a line without a command comes back empty.
pub fn read_command(input: &mut impl BufRead, commands: &[&str]) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    for byte in io::Read::bytes(input) {
        let byte = byte?;
        line.push(byte);
        if matches!(byte, b'\n' | b'\r') || line.len() == LONGEST_LINE {
            break;
        }
    }
    let text = String::from_utf8_lossy(&line);
    let words = text.trim_start_matches('\u{feff}').split_whitespace().skip_while(|word| !commands.contains(word));
    Ok((!line.is_empty()).then(|| words.collect::<Vec<_>>().join(" ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_protocols_own_examples_read_alike() {
        let mut input = &b"debug on\n   debug     on  \r\t  debug \t  \t\ton\t  \n\rjoho debug on"[..];
        let lines: Vec<String> = std::iter::from_fn(|| read_command(&mut input, &["debug"]).unwrap()).collect();
        assert_eq!(lines, ["debug on", "debug on", "debug on", "", "debug on"]);
    }
}
