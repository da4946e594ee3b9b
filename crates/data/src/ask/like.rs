//! SQL's `like`: `%` is any run of characters, and `_` is any one.

pub(super) fn is_like(text: &str, pattern: &str) -> bool {
    let (mut text, mut pattern) = (text.chars(), pattern.chars());
    // Where to try again from: after the last `%`, and one character further into the text each time.
    let mut retry = None;
    loop {
        let wanted = pattern.next();
        if wanted == Some('%') {
            retry = Some((text.clone(), pattern.clone()));
            continue;
        }
        match (text.next(), wanted) {
            (None, None) => return true,
            (Some(found), Some(wanted)) if wanted == '_' || wanted == found => {}
            _ => {
                let Some((from, after_percent)) = &mut retry else { return false };
                if from.next().is_none() {
                    return false;
                }
                (text, pattern) = (from.clone(), after_percent.clone());
            }
        }
    }
}
