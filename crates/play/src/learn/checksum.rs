//! The checksum that `train` leaves in a model's file, so that damage is an error and not another player.
//!
//! It is of what the file says and not of its bytes, so line ends and spacing may change. A file without one is taken
//! as it is: that is how the first release wrote them, and how to load one that was edited on purpose.

use safetensors::SafeTensors;
use serde_json::Value;
use xxhash_rust::xxh3::Xxh3;

use crate::table::CHECKSUM_KEY;

/// Checks the bytes of a model whose usual name is `file`. It is for the model to refuse bytes that do not parse.
pub(super) fn verify(file: &str, bytes: &[u8]) -> Result<(), String> {
    let sums = if is_json(file) { json_sums(bytes) } else { network_sums(bytes) };
    match sums {
        Some((stored, found)) if stored != found => {
            Err(format!("the model fails its checksum: it is damaged. If you edited it, remove its {CHECKSUM_KEY:?}"))
        }
        _ => Ok(()),
    }
}

/// A freshly trained model's bytes, with their checksum.
#[cfg(any(test, feature = "train"))]
pub(super) fn add(file: &str, bytes: &[u8]) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    if is_json(file) {
        let sum = of_json(serde_json::from_slice(bytes)?);
        let fields = bytes.strip_prefix(b"{").ok_or("a model is a JSON object")?;
        return Ok([format!("{{\"{CHECKSUM_KEY}\":\"{sum}\",").as_bytes(), fields].concat());
    }
    let network = SafeTensors::deserialize(bytes)?;
    let mut metadata = SafeTensors::read_metadata(bytes)?.1.metadata().clone().unwrap_or_default();
    metadata.insert(CHECKSUM_KEY.to_owned(), of_network(&network));
    let mut summed = safetensors::serialize(network.tensors(), Some(metadata))?;

    // The library writes the metadata in no fixed order, and a seed must always give the same file.
    let (length, _) = SafeTensors::read_metadata(&summed)?;
    let place = &mut summed[size_of::<u64>()..][..length];
    let mut header: Value = serde_json::from_slice(place)?;
    header.sort_all_objects();
    serde_json::to_writer(place, &header)?;
    Ok(summed)
}

fn is_json(file: &str) -> bool {
    file.ends_with(".json")
}

/// The checksum that a JSON model has, and the one that it should have.
fn json_sums(bytes: &[u8]) -> Option<(String, String)> {
    let mut model: Value = serde_json::from_slice(bytes).ok()?;
    let stored = model.as_object_mut()?.remove(CHECKSUM_KEY)?;
    Some((stored.as_str()?.to_owned(), of_json(model)))
}

/// The same for a network.
fn network_sums(bytes: &[u8]) -> Option<(String, String)> {
    let (_, header) = SafeTensors::read_metadata(bytes).ok()?;
    let stored = header.metadata().as_ref()?.get(CHECKSUM_KEY)?.clone();
    Some((stored, of_network(&SafeTensors::deserialize(bytes).ok()?)))
}

fn of_json(mut model: Value) -> String {
    fn feed(value: &Value, hash: &mut Xxh3) {
        match value {
            // No model holds a number more exactly than this, however a tool spells it.
            Value::Number(number) => hash.update(&(number.as_f64().unwrap_or_default() as f32).to_le_bytes()),
            Value::String(text) => hash.update(text.as_bytes()),
            Value::Array(items) => items.iter().for_each(|item| feed(item, hash)),
            Value::Object(fields) => {
                for (name, field) in fields {
                    hash.update(name.as_bytes());
                    feed(field, hash);
                }
            }
            Value::Null | Value::Bool(_) => {}
        }
    }
    model.sort_all_objects();
    let mut hash = Xxh3::new();
    feed(&model, &mut hash);
    format!("{:016x}", hash.digest())
}

fn of_network(network: &SafeTensors<'_>) -> String {
    let mut matrices = network.tensors();
    matrices.sort_by(|(one, _), (other, _)| one.cmp(other));
    let mut hash = Xxh3::new();
    for (name, matrix) in matrices {
        hash.update(name.as_bytes());
        hash.update(matrix.data());
    }
    format!("{:016x}", hash.digest())
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::{
        engine::Weights,
        learn::{BlindNet, MentalNet, Model, MoveTree},
    };

    /// What a file says apart from its checksum.
    fn content(file: &str, bytes: &[u8]) -> Vec<(String, Vec<u8>)> {
        let mut parts: Vec<_> = if is_json(file) {
            let model: Value = serde_json::from_slice(bytes).unwrap();
            let fields = ["features", "threshold", "nodes", "weights"];
            fields.map(|name| (name.to_owned(), model[name].to_string().into_bytes())).into()
        } else {
            let matrices = SafeTensors::deserialize(bytes).unwrap().tensors();
            matrices.into_iter().map(|(name, matrix)| (name, matrix.data().to_vec())).collect()
        };
        parts.sort();
        parts
    }

    fn assert_flips_are_noticed<M: Model>() {
        let (sound, mut rng) = (add(M::FILE, M::BUILT_IN).unwrap(), fastrand::Rng::with_seed(15));
        assert!(M::read(Path::new(M::FILE), &sound).is_ok());
        let expected = content(M::FILE, M::BUILT_IN);
        for flip in 0..120 {
            // Half of them are in the head, where the checksum itself is.
            let bit = rng.usize(..8 * if flip % 2 == 0 { sound.len() } else { 200 });
            let mut damaged = sound.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            if M::read(Path::new(M::FILE), &damaged).is_ok() {
                assert!(content(M::FILE, &damaged) == expected, "{}: bit {bit} changes the model", M::FILE);
            }
        }
    }

    #[test]
    fn a_flipped_bit_in_a_model_is_an_error_or_harmless() {
        assert_flips_are_noticed::<BlindNet>();
        assert_flips_are_noticed::<MentalNet>();
        assert_flips_are_noticed::<MoveTree>();
        assert_flips_are_noticed::<Weights>();
    }

    #[test]
    fn a_model_saved_again_by_an_editor_passes() {
        let model: Value = serde_json::from_slice(&add(MoveTree::FILE, MoveTree::BUILT_IN).unwrap()).unwrap();
        let saved = format!("{model:#}").replace('\n', "\r\n");
        let (stored, found) = json_sums(saved.as_bytes()).unwrap();
        assert_eq!(stored, found);
    }

    #[test]
    fn a_network_always_gets_the_same_bytes() {
        let summed = || add(MentalNet::FILE, MentalNet::BUILT_IN).unwrap();
        assert!((0..20).all(|_| summed() == summed()));
    }
}
