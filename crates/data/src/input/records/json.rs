//! Games as JSON objects: one to a line, in a list, or in the list `games` of an object, as chess.com has them.
//!
//! An object is taken for a row whose columns are its fields. One within another is named as in `white.rating`.

use std::{
    borrow::Cow,
    fmt,
    io::{self, BufReader},
    sync::{Arc, Mutex, PoisonError},
};

use hashbrown::HashMap;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::{
    columns::GameColumns,
    lichess,
    reader::{self, Record},
};
use crate::input::{
    bytestream::{Bytestream, Odometer},
    error::{at_offset, invalid, is_cut},
    options::ReadOptions,
    piece::{Content, Opening},
    relay::{Sender, relay},
};

type Object = Map<String, Value>;

/// A file is not games if none of its first objects, this many, is one.
const TRIED: usize = 64;
/// What an object in a list counts for towards a batch, since its text is not seen.
const USUAL_SIZE: usize = 2048;

#[derive(Clone)]
enum Entry {
    /// Lines are parsed on any thread.
    Line(Vec<u8>),
    Parsed(Value),
}

/// Makes games of objects. Most objects have the same fields as some earlier one, so the choice of columns is kept.
struct Chooser {
    options: ReadOptions,
    chosen: Mutex<HashMap<Vec<String>, Arc<GameColumns>>>,
}

impl Chooser {
    const MOST_KEPT: usize = 256;

    fn columns(&self, names: Vec<String>) -> Result<Arc<GameColumns>, String> {
        let chosen = || self.chosen.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(columns) = chosen().get(&names) {
            return Ok(columns.clone());
        }
        // One object may lack a field that the others have.
        let named: Vec<_> = self.options.columns.iter().map(|named| named.among(&names)).collect();
        let columns = Arc::new(GameColumns::choose(&names, &named, &self.options)?);
        let mut chosen = chosen();
        if chosen.len() < Self::MOST_KEPT {
            chosen.insert(names, columns.clone());
        }
        Ok(columns)
    }

    /// The columns of an entry and the game that it makes, or why it has no column of moves.
    fn read(&self, entry: Entry) -> Result<(Arc<GameColumns>, Result<String, String>), String> {
        let value = match entry {
            Entry::Line(line) => {
                serde_json::from_slice(reader::without_bom(&line)).map_err(|error| error.to_string())?
            }
            Entry::Parsed(value) => value,
        };
        let Value::Object(mut object) = value else { return Err("it holds no games".to_owned()) };
        lichess::complete(&mut object);
        let (mut names, mut cells) = (Vec::with_capacity(32), Vec::with_capacity(32));
        flatten(&object, "", &mut names, &mut cells);
        let columns = self.columns(names)?;
        let game = columns.game(|column| Some(cells[column].as_ref().into()));
        Ok((columns, game))
    }
}

fn flatten<'a>(object: &'a Object, prefix: &str, names: &mut Vec<String>, cells: &mut Vec<Cow<'a, str>>) {
    for (key, value) in object {
        let cell = match value {
            Value::Null => continue,
            Value::Object(inner) => {
                flatten(inner, &[prefix, key, "."].concat(), names, cells);
                continue;
            }
            Value::String(text) => text.into(),
            Value::Array(items) => match items.iter().map(Value::as_str).collect::<Option<Vec<_>>>() {
                Some(words) => words.join(" ").into(),
                None => continue,
            },
            other => other.to_string().into(),
        };
        names.push([prefix, key].concat());
        cells.push(cell);
    }
}

pub fn open(
    mut stream: Bytestream,
    odometer: Odometer,
    opening: Opening,
    options: &ReadOptions,
) -> io::Result<Content> {
    reader::skip_bom(&mut stream);
    let first_line = stream.peek(256 << 10).trim_ascii_start().split(|&byte| byte == b'\n').next().unwrap_or_default();
    let is_lines = serde_json::from_slice::<Object>(first_line).is_ok_and(|object| !object.contains_key("games"));
    let mut entries: Box<dyn Iterator<Item = io::Result<Entry>> + Send> = if is_lines {
        Box::new(
            reader::lines(stream)
                .filter(|line| !line.as_ref().is_ok_and(Vec::is_empty))
                .map(|line| line.map(Entry::Line)),
        )
    } else {
        Box::new(relay(256, |sender| documents(stream, sender))?)
    };
    let chooser = Arc::new(Chooser { options: options.clone(), chosen: Mutex::default() });
    let (mut first, mut note) = (Vec::new(), Err("it holds no games".to_owned()));
    while note.is_err() && first.len() < TRIED {
        match entries.next() {
            Some(Ok(entry)) => {
                note = chooser.read(entry.clone()).map(|(columns, _)| columns.note());
                first.push(Ok(entry));
            }
            Some(Err(error)) if is_cut(&error) => note = Err("it is cut off before the first game".to_owned()),
            Some(Err(error)) => note = Err(at_offset(error, odometer.get()).to_string()),
            None => break,
        }
    }
    let note = match note {
        Ok(note) => note,
        Err(problem) => return Ok(Content::Foreign(format!("this is JSON, but {problem}"))),
    };
    let record = move |entry: Entry| {
        let size = if let Entry::Line(line) = &entry { line.len() } else { USUAL_SIZE };
        let chooser = chooser.clone();
        Record::new(size, move || chooser.read(entry)?.1)
    };
    Ok(reader::games(first.into_iter().chain(entries).map(move |entry| entry.map(&record)), note, odometer, opening))
}

/// Sends the games of each JSON document in a stream, without holding a whole list in memory.
fn documents(stream: Bytestream, sender: &Sender<Entry>) -> io::Result<()> {
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(stream));
    loop {
        let outcome = match json.end() {
            Ok(()) => return Ok(()),
            Err(error) if error.is_io() => Err(error),
            Err(_) => Games(sender).deserialize(&mut json),
        };
        match outcome {
            Err(error) if error.is_io() || error.is_eof() => return Err(error.into()),
            Err(error) => return Err(invalid(format!("the JSON is damaged: {error}"))),
            Ok(()) => {}
        }
    }
}

/// A list of games, an object with such a list, or one game.
#[derive(Clone, Copy)]
struct Games<'a>(&'a Sender<Entry>);

impl<'de> DeserializeSeed<'de> for Games<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Games<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a game or a list of games")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(game) = list.next_element()? {
            self.0.send(Entry::Parsed(game)).map_err(de::Error::custom)?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        let (mut game, mut is_wrapper) = (Object::new(), false);
        while let Some(name) = fields.next_key::<String>()? {
            if name == "games" {
                is_wrapper = true;
                fields.next_value_seed(self)?;
            } else {
                game.insert(name, fields.next_value()?);
            }
        }
        if is_wrapper { Ok(()) } else { self.0.send(Entry::Parsed(game.into())).map_err(de::Error::custom) }
    }
}
