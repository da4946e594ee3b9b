//! Notices when a `;` was typed as a separator, and so made a comment of moves that were played.

use super::lexer::{self, Item};

/// Follows the mainline of one game.
#[derive(Default)]
pub(super) struct Numbering {
    /// The last move number, and how many moves have come since.
    last: Option<u32>,
    moves: u32,
    /// That number was followed by three dots, and so stood before Black's move.
    is_black: bool,
    /// Where a `;` comment starts that holds moves and nothing else, until the mainline shows that it lacks none.
    suspect: Option<usize>,
    /// That comment reads on from the mainline, and no move has come after it.
    goes_on: bool,
}

impl Numbering {
    /// Takes in an item. Returns where moves were hidden, if this item shows that some were.
    pub fn see(&mut self, text: &[u8], item: Item, at: usize, end: usize) -> Option<usize> {
        match item {
            Item::Move(_) => (self.moves, self.goes_on) = (self.moves + 1, false),
            Item::Number => {
                let word = &text[at..end];
                let Some(number) = leading_number(word) else {
                    self.is_black |= self.moves == 0;
                    return None;
                };
                let whole_moves = (self.moves + u32::from(self.is_black)) / 2;
                let has_jumped = self.last.is_some_and(|last| number > last.saturating_add(whole_moves));
                (self.last, self.moves) = (Some(number), 0);
                self.is_black = word.iter().filter(|byte| !byte.is_ascii_digit()).count() > 1 || !word.is_ascii();
                return self.suspect.take().filter(|_| has_jumped);
            }
            Item::LineComment if text[at] == b';' => {
                let hidden: Vec<u8> =
                    text[at..end].iter().map(|&byte| if byte == b';' { b' ' } else { byte }).collect();
                let (mut has_move, mut goes_on) = (false, false);
                for (item, start, stop) in lexer::items(&hidden, 0) {
                    match item {
                        Item::Move(_) => has_move = true,
                        Item::Number => goes_on |= leading_number(&hidden[start..stop]) > self.last,
                        Item::Result(_) => goes_on = true,
                        Item::Mark | Item::Comment => {}
                        _ => return None,
                    }
                }
                if has_move {
                    (self.suspect, self.goes_on) = (self.suspect.or(Some(at)), self.goes_on || goes_on);
                }
            }
            _ => {}
        }
        None
    }

    /// Where moves were hidden, if the game ends here.
    pub fn hidden_end(&self) -> Option<usize> {
        self.suspect.filter(|_| self.goes_on)
    }
}

/// None for dots alone.
pub(super) fn leading_number(word: &[u8]) -> Option<u32> {
    let digits = word.iter().take_while(|byte| byte.is_ascii_digit()).map(|digit| u32::from(digit - b'0'));
    digits.reduce(|number, digit| number.saturating_mul(10).saturating_add(digit))
}
