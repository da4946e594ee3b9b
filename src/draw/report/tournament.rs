//! The report's section on a tournament.

use std::{collections::HashMap, path::Path};

use super::{Page, table};
use crate::{
    draw::{Standing, count_of, percent, svg::Escaped, tournament_matrix},
    fates::Sheet,
    table::TableError,
};

/// The matrix of an archive's thousands of players would be neither small nor legible.
const PLAYERS_SHOWN: usize = 100;

struct Rating {
    standing: Standing,
    error: Option<f64>,
    champion: Option<f64>,
}

pub(super) fn add(page: &mut Page, folder: &Path) -> Result<(), TableError> {
    let Some(sheet) = Sheet::in_folder(folder, "ratings")? else { return Ok(()) };
    let mut ratings = read_ratings(&sheet)?;
    let mut lead =
        "Each player's Elo rating, and its share of the time with a trophy that passes to each game's winner."
            .to_owned();
    page.name(format!("A tournament of {}", count_of(ratings.len() as u64, "player")), String::new());
    if ratings.len() > PLAYERS_SHOWN {
        lead += &format!(" These are the best {PLAYERS_SHOWN} of {}.", ratings.len());
        ratings.truncate(PLAYERS_SHOWN);
    }
    let rows = ratings.iter().enumerate().map(|(place, Rating { standing, error, champion })| {
        let elo = standing.elo.map(|elo| (elo.round() as i64).to_string()).unwrap_or_default();
        let error = error.map(|error| format!("<small>±{error:.0}</small>")).unwrap_or_default();
        let champion = Escaped(&champion.map(percent).unwrap_or_default()).to_string();
        vec![(place + 1).to_string(), Escaped(&standing.name).to_string(), elo, error, champion]
    });
    let mut html = table(&[">", "Player", ">Elo", "", ">Champion"], rows);
    if let Some(results) = Sheet::in_folder(folder, "tournament")? {
        if results.run != sheet.run {
            return Err(results.invalid("it comes from another run than the ratings beside it: remove one of them"));
        }
        let players: Vec<Standing> = ratings.into_iter().map(|rating| rating.standing).collect();
        html = format!(r#"<div class="picture">{}</div>{html}"#, matrix(&players, &results)?);
    }
    page.section("tournament", "Tournament", &lead, &html);
    Ok(())
}

fn read_ratings(sheet: &Sheet) -> Result<Vec<Rating>, TableError> {
    let [player, elo, error, champion] = sheet.columns(["player", "elo", "elo_error", "p_champion"])?;
    let mut ratings = Vec::new();
    for row in sheet.rows() {
        let standing = Standing { name: player.text(row).to_owned(), elo: elo.number(row)? };
        ratings.push(Rating { standing, error: error.number(row)?, champion: champion.number(row)? });
    }
    let elo = |rating: &Rating| rating.standing.elo.unwrap_or(f64::MIN);
    ratings.sort_by(|a, b| elo(b).total_cmp(&elo(a)));
    Ok(ratings)
}

fn matrix(players: &[Standing], sheet: &Sheet) -> Result<String, TableError> {
    let [white, black, wins, draws, losses] = sheet.columns(["white", "black", "white_wins", "draws", "black_wins"])?;
    let mut results = HashMap::new();
    for row in sheet.rows() {
        results.insert((white.text(row), black.text(row)), [wins.count(row)?, draws.count(row)?, losses.count(row)?]);
    }
    let result = |white: usize, black: usize| {
        results.get(&(players[white].name.as_str(), players[black].name.as_str())).copied().unwrap_or_default()
    };
    Ok(tournament_matrix(players, result).svg().to_owned())
}
