//! Line charts, drawn as SVG.

use serde::Serialize;

use super::document::digits;
use super::html::escaped;

const WIDTH: f64 = 900.0;
const HEIGHT: f64 = 440.0;
const LEFT: f64 = 84.0;
const RIGHT: f64 = 660.0;
const TOP: f64 = 20.0;
const BOTTOM: f64 = 384.0;

/// Okabe and Ito's colours, which colour-blind readers can tell apart. Later lines are dashed.
const COLOURS: [&str; 7] =
    ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#000000"];

#[derive(Serialize)]
pub(super) struct Chart {
    pub id: &'static str,
    pub title: &'static str,
    pub x_name: &'static str,
    pub y_name: &'static str,
    pub logarithmic: bool,
    /// The labels of evenly spaced places along the x axis.
    pub x: Vec<String>,
    pub series: Vec<Series>,
}

#[derive(Serialize)]
pub(super) struct Series {
    pub name: String,
    /// One for each place, from the first. A line may stop early.
    pub y: Vec<f64>,
}

fn label(x: f64, y: f64, anchor: &str, text: &str) -> String {
    let text = escaped(text);
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" dy=\".35em\" text-anchor=\"{anchor}\">{text}</text>")
}

impl Chart {
    pub fn file_name(&self) -> String {
        format!("{}.svg", self.id)
    }

    fn values(&self) -> impl Iterator<Item = f64> + Clone {
        self.series.iter().flat_map(|series| series.y.iter().copied())
    }

    /// The distance between a linear axis's ticks: 1, 2 or 5 times a power of ten.
    fn step(&self) -> f64 {
        let [low, high] = [f64::min, f64::max].map(|end| self.values().reduce(end).unwrap_or(0.0));
        let least = (high - low).max(0.05) / 8.0;
        let unit = 10f64.powf(least.log10().floor());
        unit * [1.0, 2.0, 5.0].into_iter().find(|times| unit * times >= least).unwrap_or(10.0)
    }

    /// A value in units of the y axis, which has a tick at each whole one.
    fn height(&self, value: f64) -> f64 {
        if self.logarithmic { value.log10() } else { value / self.step() }
    }

    fn tick_label(&self, tick: i32) -> String {
        match (self.logarithmic, self.step()) {
            (true, _) => digits(10f64.powi(tick), 0),
            (false, step) => digits(f64::from(tick) * step, if step < 1.0 { 2 } else { 0 }),
        }
    }

    pub fn svg(&self) -> String {
        let heights = self.values().map(|value| self.height(value));
        let low = heights.clone().reduce(f64::min).unwrap_or(0.0).floor();
        let high = heights.fold(low + 1.0, f64::max).ceil();
        let down = |height: f64| BOTTOM - (BOTTOM - TOP) * (height - low) / (high - low);
        let across =
            |place: usize| LEFT + (RIGHT - LEFT) * (place as f64 + 0.5) / self.x.len() as f64;

        let mut parts = vec![
            format!(
                "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {HEIGHT}\" \
                 width=\"{WIDTH}\" height=\"{HEIGHT}\" role=\"img\" font-family=\"sans-serif\" \
                 font-size=\"13\" fill=\"#1d2430\"><title>{}</title>",
                escaped(self.title)
            ),
            format!("<rect width=\"{WIDTH}\" height=\"{HEIGHT}\" fill=\"#fff\"/>"),
            label(LEFT.midpoint(RIGHT), HEIGHT - 14.0, "middle", self.x_name),
            format!(
                "<g transform=\"rotate(-90)\">{}</g>",
                label(-TOP.midpoint(BOTTOM), 12.0, "middle", self.y_name)
            ),
        ];
        for tick in low as i32..=high as i32 {
            let y = down(tick.into());
            parts.push(format!("<path d=\"M{LEFT} {y:.1}H{RIGHT}\" stroke=\"#d9dde3\"/>"));
            parts.push(label(LEFT - 8.0, y, "end", &self.tick_label(tick)));
        }
        for (place, text) in self.x.iter().enumerate() {
            parts.push(label(across(place), BOTTOM + 16.0, "middle", text));
        }
        for (index, series) in self.series.iter().enumerate() {
            let colour = COLOURS[index % COLOURS.len()];
            let dashes = if index < COLOURS.len() { "none" } else { "6 4" };
            let points = series.y.iter().enumerate();
            let points: Vec<_> =
                points.map(|(at, &y)| (across(at), down(self.height(y)))).collect();
            let line: Vec<_> = points.iter().map(|(x, y)| format!("{x:.1} {y:.1}")).collect();
            let key = TOP + 10.0 + 22.0 * index as f64;
            parts.push(format!(
                "<path d=\"M{} {key}h28M{}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"2\" \
                 stroke-dasharray=\"{dashes}\"/>",
                RIGHT + 16.0,
                line.join(" ")
            ));
            let dot = |(x, y): &(f64, f64)| {
                format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"2.5\" fill=\"{colour}\"/>")
            };
            parts.push(points.iter().map(dot).collect());
            parts.push(label(RIGHT + 52.0, key, "start", &series.name));
        }
        parts.join("\n") + "\n</svg>\n"
    }
}
