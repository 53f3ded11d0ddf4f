//! Charts, as SVG. One for the report is drawn without a legend, as the page's own can wrap.

use std::ops::Range;

use plotters::{
    chart::MeshStyle,
    coord::{Shift, types::RangedCoordf64},
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};
use virgule_core::error::{Error, Result};
use virgule_eval::metrics::Estimate;

/// A chart is narrow enough for its text to be read on a phone.
const WIDTH: u32 = 440;
const FONT: (&str, u32) = ("sans-serif", 16);
pub(super) const INK: RGBColor = RGBColor(28, 28, 32);
pub(super) const GREY: RGBColor = RGBColor(150, 150, 156);
const GRID: RGBColor = RGBColor(232, 232, 235);

/// Six of Okabe and Ito's colours, which colour-blind readers can tell apart, and two more.
const PALETTE: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(213, 94, 0),
    RGBColor(86, 180, 233),
    RGBColor(140, 120, 30),
    RGBColor(93, 58, 155),
];

type Drawn = std::result::Result<(), DrawingAreaErrorKind<std::io::Error>>;
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

type Point = (f64, f64);

/// The name and the colour of each series.
pub(super) type Legend<'a> = [(&'a str, RGBColor)];

/// The height of a line of a legend, and about the width of one of its characters.
const LEGEND_LINE: u32 = 20;
const CHARACTER_WIDTH: usize = 7;

/// Several systems' scores against the values of one setting.
pub(super) struct Curves {
    pub x_title: String,
    pub y_title: String,
    /// Where each value lies on the axis, in increasing order, and its label.
    pub ticks: Vec<(f64, String)>,
    /// Whether the values are numbers, so that a line may join them.
    pub is_numeric: bool,
    /// Each system's name and colour, and its score with an error bar at each tick.
    pub series: Vec<(String, RGBColor, Vec<Option<Estimate>>)>,
}

pub(super) fn colour(member: usize) -> RGBColor {
    PALETTE[member % PALETTE.len()]
}

/// An estimate without an interval gets a bar of no length.
fn bar_ends(estimate: Estimate) -> [f64; 2] {
    estimate.interval().unwrap_or([estimate.value; 2])
}

/// A row for each system, with its interval, and a dashed line at the paper's figure.
pub(super) fn intervals(
    title: &str,
    systems: &[(&str, RGBColor, Estimate)],
    paper: Option<f64>,
) -> Result<String> {
    let rows = systems.len() as f64;
    let span = padded(systems.iter().flat_map(|(.., e)| bar_ends(*e)).chain(paper));
    let short = |name: &str| shortened(name, 22);
    let longest = systems.iter().map(|(name, ..)| short(name).chars().count()).max().unwrap_or(0);
    draw(70 + 26 * systems.len() as u32, &[], |area| {
        let mut chart =
            frame(area, 16 + 7 * longest as u32).build_cartesian_2d(span.clone(), 0.0..rows)?;
        axes(&mut chart, title, "", &|x| format!("{x:.2}"), 0)?;
        for (row, &(name, colour, estimate)) in systems.iter().enumerate() {
            let y = rows - 0.5 - row as f64;
            let (left, height) = chart.backend_coord(&(span.start, y));
            area.draw_text(&short(name), &anchored(HPos::Right, VPos::Center), (left - 8, height))?;
            let bar = PathElement::new(bar_ends(estimate).map(|x| (x, y)), colour.stroke_width(2));
            chart.plotting_area().draw(&bar)?;
            chart.plotting_area().draw(&Circle::new((estimate.value, y), 4, colour.filled()))?;
        }
        if let Some(x) = paper {
            chart.draw_series(DashedLineSeries::new([(x, 0.), (x, rows)], 4, 3, INK.into()))?;
            area.draw_text(
                "paper",
                &anchored(HPos::Center, VPos::Bottom),
                chart.backend_coord(&(x, rows)),
            )?;
        }
        Ok(())
    })
}

/// For each label, every system's F1 and its interval, side by side.
pub(super) fn by_label(
    labels: &[&str],
    systems: &[(RGBColor, Vec<Option<Estimate>>)],
) -> Result<String> {
    draw(280, &[], |area| {
        let mut chart = frame(area, 56).build_cartesian_2d(0.0..labels.len() as f64, 0.0..1.)?;
        mesh(&mut chart).disable_x_mesh().x_labels(0).y_labels(6).y_desc("F1").draw()?;
        for (index, label) in labels.iter().enumerate() {
            let (x, y) = chart.backend_coord(&(index as f64 + 0.5, 0.));
            let edge = [(index as f64 + 1., 0.), (index as f64 + 1., 1.)];
            chart.plotting_area().draw(&PathElement::new(edge, GRID))?;
            let style = ("monospace", 24, FontStyle::Bold).into_font().color(&INK);
            area.draw_text(label, &style.pos(Pos::new(HPos::Center, VPos::Top)), (x, y + 8))?;
        }
        for (system, (colour, estimates)) in systems.iter().enumerate() {
            let shift = 0.15 + 0.7 * (system as f64 + 0.5) / systems.len() as f64;
            for (label, estimate) in estimates.iter().enumerate() {
                let Some(estimate) = estimate else { continue };
                let x = label as f64 + shift;
                let bar = bar_ends(*estimate).map(|y| (x, y));
                chart.plotting_area().draw(&PathElement::new(bar, colour.stroke_width(2)))?;
                chart.plotting_area().draw(&Circle::new(
                    (x, estimate.value),
                    3,
                    colour.filled(),
                ))?;
            }
        }
        Ok(())
    })
}

/// Every subset's score against its cost, with a line through the best for each cost.
pub(super) fn cost(
    title: &str,
    metric: &str,
    points: &[(Point, Option<RGBColor>)],
    frontier: &[Point],
    legend: &Legend,
) -> Result<String> {
    let costs = 0.0..padded(points.iter().map(|((cost, _), _)| *cost).chain([0.])).end;
    let scores = padded(points.iter().map(|((_, score), _)| *score));
    draw(280, legend, |area| {
        let mut chart = frame(area, 66).build_cartesian_2d(costs, scores)?;
        axes(&mut chart, title, metric, &plain, 6)?;
        let steps = frontier.windows(2).flat_map(|pair| [pair[0], (pair[1].0, pair[0].1), pair[1]]);
        chart.draw_series(LineSeries::new(steps, GREY))?;
        // The named points come first, and are drawn last.
        chart.draw_series(points.iter().rev().map(|&(point, colour)| match colour {
            Some(colour) => Circle::new(point, 5, colour.filled()),
            None => Circle::new(point, 3, GREY.filled()),
        }))?;
        Ok(())
    })
}

/// Each member's loss against the words that it has been trained on.
pub(super) fn losses(curves: &[(RGBColor, Vec<Point>)]) -> Result<String> {
    let points = || curves.iter().flat_map(|(_, points)| points);
    let words = 0.0..padded(points().map(|point| point.0)).end;
    let losses = 0.0..padded(points().map(|point| point.1)).end;
    draw(280, &[], |area| {
        let mut chart = frame(area, 60).build_cartesian_2d(words, losses)?;
        axes(
            &mut chart,
            "thousands of words trained on",
            "loss",
            &|words| plain(&(words / 1e3)),
            6,
        )?;
        for (colour, points) in curves {
            chart.draw_series(LineSeries::new(points.iter().copied(), colour.stroke_width(2)))?;
        }
        Ok(())
    })
}

impl Curves {
    pub(super) fn draw(&self) -> Result<String> {
        let Self { ticks, series, .. } = self;
        let first = ticks[0].0;
        let last = ticks[ticks.len() - 1].0;
        let room =
            if last > first { (last - first) / (4 * ticks.len()).min(16) as f64 } else { 1. };
        let estimates = series.iter().flat_map(|(.., scores)| scores).flatten();
        let scores = padded(estimates.flat_map(|scores| bar_ends(*scores)));
        let legend: Vec<_> = series.iter().map(|(name, colour, _)| (&**name, *colour)).collect();
        draw(300, &legend, |area| {
            let mut chart =
                frame(area, 66).build_cartesian_2d(first - room..last + room, scores.clone())?;
            mesh(&mut chart)
                .disable_x_mesh()
                .x_labels(0)
                .y_labels(6)
                .y_label_formatter(&|y| format!("{y:.2}"))
                .x_desc(&self.x_title)
                .y_desc(&self.y_title)
                .draw()?;
            let mut free_from = i32::MIN;
            for (x, label) in ticks {
                let (left, top) = chart.backend_coord(&(*x, scores.start));
                area.draw(&PathElement::new([(left, top), (left, top + 5)], GREY))?;
                let label = shortened(label, (48 / ticks.len()).max(7));
                let half = (label.chars().count() * CHARACTER_WIDTH / 2) as i32;
                if left - half > free_from {
                    area.draw_text(&label, &anchored(HPos::Center, VPos::Top), (left, top + 9))?;
                    free_from = left + half;
                }
            }
            for (index, (_, colour, estimates)) in series.iter().enumerate() {
                // The series stand a little apart, so that no error bar hides another.
                let shift = 0.6 * room * ((index as f64 + 0.5) / series.len() as f64 - 0.5);
                let points = ticks.iter().zip(estimates);
                let points = points.filter_map(|((x, _), score)| Some((x + shift, (*score)?)));
                if self.is_numeric {
                    let line = points.clone().map(|(x, score)| (x, score.value));
                    chart.draw_series(LineSeries::new(line, colour.stroke_width(2)))?;
                }
                for (x, score) in points {
                    chart
                        .plotting_area()
                        .draw(&PathElement::new(bar_ends(score).map(|y| (x, y)), colour))?;
                    chart.plotting_area().draw(&Circle::new(
                        (x, score.value),
                        3,
                        colour.filled(),
                    ))?;
                }
            }
            Ok(())
        })
    }
}

/// `height` is that of the chart alone. The legend goes below it.
fn draw(
    height: u32,
    legend: &Legend,
    paint: impl FnOnce(&DrawingArea<SVGBackend, Shift>) -> Drawn,
) -> Result<String> {
    let names: Vec<_> = legend.iter().map(|(name, _)| shortened(name, 54)).collect();
    let longest = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    let width = longest * CHARACTER_WIDTH + 32;
    let columns = ((WIDTH as usize - 20) / width).max(1);
    let lines = legend.len().div_ceil(columns) as u32;
    let mut svg = String::new();
    let size = (WIDTH, height + LEGEND_LINE * lines + 10 * lines.min(1));
    let whole = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    let paint_all = || {
        whole.fill(&WHITE)?;
        let (chart, below) = whole.split_vertically(height);
        paint(&chart)?;
        for (index, (name, (_, colour))) in names.iter().zip(legend).enumerate() {
            let x = (24 + index % columns * width) as i32;
            let y = (16 + index / columns * LEGEND_LINE as usize) as i32;
            below.draw(&Circle::new((x, y), 4, colour.filled()))?;
            below.draw_text(name, &anchored(HPos::Left, VPos::Center), (x + 10, y))?;
        }
        whole.present()
    };
    paint_all().map_err(Error::other)?;
    drop(whole);
    Ok(svg)
}

fn shortened(text: &str, characters: usize) -> String {
    let shown = text.chars().take(characters).map(|c| if c.is_control() { ' ' } else { c });
    shown.chain(text.chars().nth(characters).map(|_| '…')).collect()
}

fn frame<'a, 'b>(
    area: &'a DrawingArea<SVGBackend<'b>, Shift>,
    left: u32,
) -> ChartBuilder<'a, 'static, SVGBackend<'b>> {
    let mut builder = ChartBuilder::on(area);
    builder.margin(5).margin_top(20).margin_right(22).x_label_area_size(46).y_label_area_size(left);
    builder
}

/// The grid and the axes, in the style that all charts share.
fn mesh<'a, 'b, 'c>(
    chart: &'b mut Chart<'a, 'c>,
) -> MeshStyle<'a, 'b, RangedCoordf64, RangedCoordf64, SVGBackend<'c>> {
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).bold_line_style(GRID).axis_style(GREY);
    mesh.label_style(FONT.into_font().color(&INK));
    mesh
}

fn axes(
    chart: &mut Chart,
    x_title: &str,
    y_title: &str,
    x_label: &dyn Fn(&f64) -> String,
    y_labels: usize,
) -> Drawn {
    mesh(chart)
        .x_labels(6)
        .y_labels(y_labels)
        .x_label_formatter(x_label)
        .y_label_formatter(&|y| format!("{y:.2}"))
        .x_desc(x_title)
        .y_desc(y_title)
        .draw()
}

fn anchored(across: HPos, down: VPos) -> TextStyle<'static> {
    FONT.into_font().color(&INK).pos(Pos::new(across, down))
}

/// Formats a tick's number without floating-point noise.
fn plain(number: &f64) -> String {
    ((number * 1e4).round() / 1e4).to_string()
}

/// A range that holds all the values, with room to spare.
fn padded(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) = values.fold((f64::MAX, 0f64), |(low, high), v| (low.min(v), high.max(v)));
    let room = (0.06 * (high - low)).max(0.02);
    low.min(high) - room..high + room
}
