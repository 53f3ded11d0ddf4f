//! What a sweep's plots show.

use indicatif::HumanCount;
use virgule_core::error::Result;
use virgule_eval::{
    metrics::Estimate,
    sweep::{SetRows, Sweep, SweepRow},
};
use virgule_spec::Metric;

use super::grid::{TEXT_SHARE, alone, points, unquoted};
use crate::plots::{self, Curves, INK};

/// Values whose largest is at least this many times their smallest get a logarithmic axis.
const LOG_RATIO: f64 = 8.;

/// Returns each plot's file name and its SVG.
pub(super) fn all(sweep: &Sweep) -> Result<Vec<(String, String)>> {
    let dev = &sweep.fitted_on;
    let metric = sweep.metric;
    let systems = systems(&dev.rows, 0).into_iter();
    let systems =
        systems.map(|(name, colour, row)| (name, colour, dev.rows[row].measured.of(metric)));
    let title = format!("{metric} on {}", dev.set);
    let mut files = vec![
        ("members.svg".into(), plots::intervals(&title, &systems.collect::<Vec<_>>(), None)?),
        ("cost.svg".into(), cost_plot(dev, metric, true)?),
    ];
    for key in &sweep.grid_keys {
        let plain = |c: char| match c {
            '.' | '_' | '-' => c.to_string(),
            _ if c.is_alphanumeric() => c.to_string(),
            '"' => String::new(),
            _ => format!("u{:x}", u32::from(c)),
        };
        let name = match key.as_str() {
            TEXT_SHARE => "learning-curve.svg".into(),
            _ => format!("grid-{}.svg", key.chars().map(plain).collect::<String>()),
        };
        files.push((name, curves(sweep, key).draw()?));
    }
    Ok(files)
}

/// The name, the colour and the row of each member alone and of the ensemble, at one point.
fn systems(rows: &[SweepRow], point: usize) -> Vec<(&str, plotters::style::RGBColor, usize)> {
    let members = &rows[point].members;
    let mut systems = Vec::new();
    if members.len() > 1 {
        for (index, name) in members.iter().enumerate() {
            if let Some(row) = alone(rows, point, name) {
                systems.push((name.as_str(), plots::colour(index), row));
            }
        }
    }
    systems.push(("ensemble", INK, point));
    systems
}

/// Every row's score against its cost.
pub(crate) fn cost_plot(set: &SetRows, metric: Metric, has_legend: bool) -> Result<String> {
    let point = |row: &SweepRow| {
        let cost = match row.words_per_second {
            Some(speed) if set.timed => 1e4 / speed,
            _ => row.members.len() as f64,
        };
        (cost, row.measured.of(metric).value)
    };
    let named = systems(&set.rows, 0);
    let points: Vec<_> =
        (named.iter().map(|&(_, colour, row)| (point(&set.rows[row]), Some(colour))))
            .chain(set.rows.iter().map(|row| (point(row), None)))
            .collect();
    let best: Vec<_> = set.frontier(metric).into_iter().map(|row| point(&set.rows[row])).collect();
    let mut legend = Vec::new();
    if has_legend {
        legend.extend(named.iter().map(|&(name, colour, _)| (name, colour)));
        legend.push(("other rows", plots::GREY));
    }
    let title = if set.timed { "seconds for 10,000 words" } else { "members" };
    plots::cost(title, &metric.to_string(), &points, &best, &legend)
}

/// The score against the values of `key`. If the grid has no other key, each member has a curve
/// beside the ensemble's. Otherwise the ensemble has one for each setting of the other keys.
fn curves(sweep: &Sweep, key: &str) -> Curves {
    let rows = &sweep.fitted_on.rows;
    let seeds = sweep.seeds.len();
    let value = |point: usize| rows[point].grid_value(key).unwrap_or_default();
    let mut firsts = points(rows);
    firsts.retain(|&point| {
        points(rows).into_iter().find(|&other| value(other) == value(point)) == Some(point)
    });

    let number = |point: usize| value(point).parse::<f64>().ok().filter(|value| value.is_finite());
    let is_numeric = firsts.iter().all(|&point| number(point).is_some());
    if is_numeric {
        firsts.sort_by(|&a, &b| number(a).partial_cmp(&number(b)).expect("they are finite"));
    }
    let ends = number(firsts[0]).zip(number(firsts[firsts.len() - 1]));
    let is_log =
        is_numeric && ends.is_some_and(|(least, most)| least > 0. && most / least >= LOG_RATIO);
    let tick = |(index, &point): (usize, &usize)| {
        let at = match number(point) {
            Some(number) if is_numeric => number,
            _ => index as f64,
        };
        let label = match rows[point].training_words {
            Some(words) if key == TEXT_SHARE => HumanCount(words).to_string(),
            _ => unquoted(value(point)).into(),
        };
        (if is_log { at.ln() } else { at }, label)
    };

    let mut series: Vec<(String, _, Vec<_>)> = Vec::new();
    for point in points(rows) {
        let others =
            rows[point].grid.iter().filter(|change| !change.starts_with(&format!("{key}=")));
        let others = others.map(String::as_str).collect::<Vec<_>>().join(", ");
        let shown = if others.is_empty() {
            systems(rows, point)
        } else {
            vec![(&*others, plots::colour(series.len()), point)]
        };
        for (name, colour, row) in shown {
            let index = series.iter().position(|(other, ..)| other == name).unwrap_or(series.len());
            if index == series.len() {
                series.push((name.into(), colour, vec![None; firsts.len()]));
            }
            let at = firsts.iter().position(|&first| value(first) == value(point));
            series[index].2[at.expect("every value has a tick")] =
                Some(with_sd_as_bar(rows[row].measured.of(sweep.metric)));
        }
    }
    let x_title = if key == TEXT_SHARE { "words of training text" } else { key };
    Curves {
        x_title: format!("{x_title}{}", if is_log { " (log scale)" } else { "" }),
        y_title: match seeds {
            1 if !sweep.fitted_on.resampling.is_trusted() => sweep.metric.to_string(),
            1 => format!("{}, with 95% interval", sweep.metric),
            _ => format!("{} ± sd of {seeds} seeds", sweep.metric),
        },
        ticks: firsts.iter().enumerate().map(tick).collect(),
        is_numeric,
        series,
    }
}

fn with_sd_as_bar(estimate: Estimate) -> Estimate {
    estimate.sd.map_or(estimate, |sd| Estimate {
        low: Some(estimate.value - sd),
        high: Some(estimate.value + sd),
        ..estimate
    })
}
