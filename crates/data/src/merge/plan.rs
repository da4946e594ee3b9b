//! Whether runs may be added up, in which order, and what their inputs come to.

use std::{collections::BTreeSet, path::PathBuf};

use crate::table::{Run, Source, TableError};

/// For each input of a run: its place among the merged inputs, and what to add to its offsets.
pub(super) type Moved = Vec<(usize, u64)>;

pub(super) struct Plan {
    pub run: Run,
    /// The runs by their indices, in input order.
    pub steps: Vec<(usize, Moved)>,
}

impl Plan {
    pub fn new(
        runs: &[&Run],
        folders: &[PathBuf],
        allow_repeats: bool,
        notes: &mut Vec<String>,
    ) -> Result<Self, TableError> {
        let settings = |run: &Run| {
            let flags = [
                run.filters.join(" "),
                if run.by.is_empty() { String::new() } else { format!("--by {}", run.by.join(",")) },
            ]
            .join(" ");
            if flags.trim().is_empty() { "no filter and no --by".to_owned() } else { flags.trim().to_owned() }
        };
        if let Some(odd) = runs.iter().position(|run| settings(run) != settings(runs[0])) {
            let problem = format!(
                "it was made with {}, and {} with {}",
                settings(runs[odd]),
                folders[0].display(),
                settings(runs[0])
            );
            return Err(TableError::invalid(&folders[odd], problem));
        }
        if !allow_repeats {
            refuse_repeats(runs, folders)?;
        }
        if runs.len() > 1 && runs[0].filters.iter().any(|flag| flag == "--dedup") {
            notes.push("--dedup worked within each folder: a game that is in two of them counts twice".to_owned());
        }

        // The shards of a job go together and in their order, however the shell sorted their folders.
        let mut order: Vec<usize> = (0..runs.len()).collect();
        order.sort_by_cached_key(|&index| match runs[index].shards.first() {
            Some(shard) => (
                runs.iter().position(|other| other.shards.first().is_some_and(|first| first.job == shard.job)),
                shard.index,
            ),
            None => (Some(index), 0),
        });
        let mut run = Run { filters: runs[0].filters.clone(), by: runs[0].by.clone(), ..Run::new() };
        let steps = order
            .into_iter()
            .map(|index| (index, runs[index].inputs.iter().map(|input| join(&mut run.inputs, input)).collect()))
            .collect();

        refuse_mixed_shards(runs, folders)?;
        let shards: Vec<_> = runs.iter().flat_map(|run| &run.shards).collect();
        for shard in &shards {
            let found = shards.iter().filter(|other| other.job == shard.job).count() as u64;
            if found < shard.count {
                notes.push(format!("only {found} of {} shards are here", shard.count));
                run.shards.push((*shard).clone());
            }
        }
        run.shards.sort_by_key(|shard| shard.index);
        Ok(Self { run, steps })
    }
}

/// Refuses shards that look like one job's, with its count and each index once, but were cut from different inputs.
fn refuse_mixed_shards(runs: &[&Run], folders: &[PathBuf]) -> Result<(), TableError> {
    let mut shards: Vec<_> =
        runs.iter().zip(folders).flat_map(|(run, folder)| run.shards.iter().map(move |it| (it, folder))).collect();
    shards.sort_by_key(|(shard, _)| shard.count);
    for alike in shards.chunk_by(|a, b| a.0.count == b.0.count) {
        let (shard, folder) = alike[0];
        let indices: BTreeSet<u64> = alike.iter().map(|(other, _)| other.index).collect();
        match alike.iter().find(|(other, _)| other.job != shard.job) {
            Some((_, odd)) if indices.len() == alike.len() => {
                let first = folder.display();
                let problem = format!("its shard and that of {first} were cut from different inputs: did they change?");
                return Err(TableError::invalid(odd, problem));
            }
            _ => {}
        }
    }
    Ok(())
}

fn refuse_repeats(runs: &[&Run], folders: &[PathBuf]) -> Result<(), TableError> {
    let range = |input: &Source| input.part.as_ref().map_or(0..u64::MAX, |part| part.start..part.end);
    let mut inputs: Vec<(&Source, usize)> =
        runs.iter().enumerate().flat_map(|(index, run)| run.inputs.iter().map(move |input| (input, index))).collect();
    inputs.sort_by_key(|(input, index)| (&input.fingerprint, range(input).start, *index));
    for pair in inputs.windows(2) {
        let [(first, first_run), (second, second_run)] = *pair else { continue };
        if first_run != second_run && first.fingerprint == second.fingerprint && range(second).start < range(first).end
        {
            let problem = format!(
                "its input {} was counted in {} too, as {}: leave one out, or give --allow-repeats",
                second.name,
                folders[first_run].display(),
                first.name
            );
            return Err(TableError::invalid(&folders[second_run], problem));
        }
    }
    Ok(())
}

/// Appends an input, or lengthens the last one if this is its next part.
fn join(inputs: &mut Vec<Source>, input: &Source) -> (usize, u64) {
    let count = inputs.len();
    if let (Some(last), Some(next)) =
        (inputs.last_mut().filter(|last| last.fingerprint == input.fingerprint), &input.part)
        && let Some(part) = last.part.as_mut().filter(|part| part.end == next.start)
    {
        let shift = part.text.unwrap_or(0);
        (part.end, part.text) = (next.end, next.text.map(|text| shift + text));
        last.part.take_if(|part| (part.start, part.end) == (0, part.size));
        return (count - 1, shift);
    }
    inputs.push(input.clone());
    (count, 0)
}
