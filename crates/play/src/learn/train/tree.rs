//! Grows the tree that tells winners' moves from the moves they passed over.

use serde::Deserialize;
use shakmaty::{Color, Position};
use smartcore::{
    linalg::basic::matrix::DenseMatrix,
    tree::decision_tree_regressor::{DecisionTreeRegressor, DecisionTreeRegressorParameters},
};

use super::{Lesson, Measurement, Plan, TrainError, Trials, corpus::Sampler};
use crate::{
    engine::MoveFilter,
    learn::{
        Model, MoveTree,
        tree::{FEATURES, Node, features},
    },
    words::count_of,
};

const DEPTH: u16 = 16;
const SMALLEST_LEAF: usize = 150;
/// The threshold is the highest that lets this share of the winners' moves through.
const RECALL: f64 = 0.9;
const TRIAL_GAMES: usize = 5000;

/// smartcore shows a fitted tree's nodes only to serde.
#[derive(Deserialize)]
struct FittedNode {
    output: f32,
    split_feature: usize,
    split_value: Option<f32>,
    true_child: Option<usize>,
    false_child: Option<usize>,
}

fn by_winner(game: &Lesson, ply: usize) -> bool {
    game.winner == Some(Color::from_white(ply.is_multiple_of(2)))
}

pub(super) fn train(
    games: &[&Lesson],
    trials: &Trials,
    plan: &Plan,
) -> Result<(Vec<u8>, Vec<Measurement>), TrainError> {
    // Examples come in pairs: a winner's move, and one that it passed over.
    let (mut sampler, mut rows) = (Sampler::new(games, plan.seed), Vec::new());
    // A few short games may hold no such pair at all.
    for _ in 0..plan.examples.saturating_mul(20) {
        let (game, ply) = sampler.draw();
        if !by_winner(game, ply) {
            continue;
        }
        let (position, played) = (game.position_after(ply), game.plies[ply].to_move());
        let mut others = position.legal_moves();
        others.retain(|&mut other| other != played);
        rows.extend(
            sampler
                .rng
                .choice(others)
                .into_iter()
                .flat_map(|other| [played, other].map(|legal| features(&position, legal))),
        );
        (plan.progress)(rows.len() as u64);
        if rows.len() as u64 >= plan.examples {
            break;
        }
    }
    let nodes = grow(&rows).map_err(|error| TrainError::Failed(error.to_string()))?;
    let mut tree =
        MoveTree { format: MoveTree::VERSION, features: FEATURES.map(str::to_owned).to_vec(), threshold: 0.0, nodes };
    let mut of_played: Vec<f32> = rows.iter().step_by(2).map(|features| tree.leaf(features)).collect();
    of_played.sort_by(f32::total_cmp);
    tree.threshold = of_played[(of_played.len() as f64 * (1.0 - RECALL)) as usize];
    let bytes = (serde_json::to_string(&tree).expect("a tree is plain data") + "\n").into_bytes();

    let tree = MoveTree::decode(&bytes).map_err(TrainError::Failed)?;
    Ok((
        bytes,
        trials.iter().map(|(name, trial)| measure(&tree, name, &trial[..trial.len().min(TRIAL_GAMES)])).collect(),
    ))
}

/// Regression on 1 and 0 splits as Gini classification does, and leaves each leaf's share.
fn grow(rows: &[[f32; FEATURES.len()]]) -> Result<Vec<Node>, Box<dyn std::error::Error>> {
    let examples = DenseMatrix::new(rows.len(), FEATURES.len(), rows.as_flattened().to_vec(), false)?;
    let played: Vec<f32> = [1.0, 0.0].into_iter().cycle().take(rows.len()).collect();
    let settings =
        DecisionTreeRegressorParameters::default().with_max_depth(DEPTH).with_min_samples_leaf(SMALLEST_LEAF);
    let fitted = serde_json::to_value(DecisionTreeRegressor::fit(&examples, &played, settings)?)?;
    let node = |node: FittedNode| match (node.split_value, node.true_child, node.false_child) {
        (Some(value), Some(low), Some(high)) => Node::Split(node.split_feature, value, low, high),
        _ => Node::Leaf((node.output * 1000.0).round() / 1000.0),
    };
    Ok(Vec::<FittedNode>::deserialize(&fitted["tree_regressor"]["nodes"])?.into_iter().map(node).collect())
}

fn measure(tree: &MoveTree, name: &str, games: &[&Lesson]) -> Measurement {
    let (mut turns, mut legal, mut kept, mut played_kept, mut by_chance) = (0, 0, 0, 0, 0.0);
    for &game in games {
        let before = [game.position_after(0)].into_iter().chain(game.positions());
        for (_, (position, played)) in before.zip(&game.plies).enumerate().filter(|(ply, _)| by_winner(game, *ply)) {
            let mut moves = position.legal_moves();
            let all = moves.len();
            tree.retain(&position, &mut moves);
            (turns, legal, kept) = (turns + 1, legal + all, kept + moves.len());
            played_kept += usize::from(moves.contains(&played.to_move()));
            by_chance += moves.len() as f64 / all as f64;
        }
    }
    let mean = |total: f64| total / turns.max(1) as f64;
    let figures = |played: f64| {
        vec![
            ("moves kept", format!("{:.1} of {:.1}", mean(kept as f64), mean(legal as f64))),
            ("winner's move among them", format!("{:.1}%", 100.0 * mean(played))),
        ]
    };
    Measurement {
        title: format!(
            "{} in {}",
            count_of(turns, "winners' move"),
            count_of(games.len() as u64, &format!("{name} game"))
        ),
        rows: vec![("tree", figures(played_kept as f64)), ("as many at random", figures(by_chance))],
    }
}
