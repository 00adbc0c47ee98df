//! Line charts, drawn as SVG.

use itertools::Itertools;
use serde::Serialize;

use super::document::digits;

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
    let text = wug_runtime::text::printable(text);
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" dy=\".35em\" text-anchor=\"{anchor}\">{text}</text>\n")
}

impl Chart {
    pub fn svg(&self) -> String {
        let Self { title, logarithmic, .. } = *self;
        let values = self.series.iter().flat_map(|series| series.y.iter().copied());
        let (least, most) = values.minmax().into_option().unwrap_or_default();
        // The distance between a linear axis's ticks is 1, 2 or 5 times a power of ten.
        let wanted = (most - least).max(0.05) / 8.0;
        let unit = 10f64.powf(wanted.log10().floor());
        let step = unit * [1.0, 2.0, 5.0].into_iter().find(|n| unit * n >= wanted).unwrap_or(10.0);
        // The y axis has a tick at each whole height.
        let height = |value: f64| if logarithmic { value.log10() } else { value / step };
        let low = height(least).floor();
        let high = height(most).max(low + 1.0).ceil();
        let down = |height: f64| BOTTOM - (BOTTOM - TOP) * (height - low) / (high - low);
        let across = |at: usize| LEFT + (RIGHT - LEFT) * (at as f64 + 0.5) / self.x.len() as f64;

        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {HEIGHT}\" \
             width=\"{WIDTH}\" height=\"{HEIGHT}\" role=\"img\" font-family=\"sans-serif\" \
             font-size=\"13\" fill=\"#1d2430\"><title>{title}</title>\n\
             <rect width=\"{WIDTH}\" height=\"{HEIGHT}\" fill=\"#fff\"/>\n"
        );
        svg += &label(LEFT.midpoint(RIGHT), HEIGHT - 14.0, "middle", self.x_name);
        let y_name = label(-TOP.midpoint(BOTTOM), 12.0, "middle", self.y_name);
        svg += &format!("<g transform=\"rotate(-90)\">{y_name}</g>\n");
        for tick in (low as i32..=high as i32).map(f64::from) {
            let y = down(tick);
            let value = if logarithmic { 10f64.powf(tick) } else { tick * step };
            let decimals = if step < 1.0 && !logarithmic { 2 } else { 0 };
            svg += &format!("<path d=\"M{LEFT} {y:.1}H{RIGHT}\" stroke=\"#d9dde3\"/>\n");
            svg += &label(LEFT - 8.0, y, "end", &digits(value, decimals));
        }
        for (at, text) in self.x.iter().enumerate() {
            svg += &label(across(at), BOTTOM + 16.0, "middle", text);
        }
        for (index, Series { name, y }) in self.series.iter().enumerate() {
            let colour = COLOURS[index % COLOURS.len()];
            let dashes = if index < COLOURS.len() { "none" } else { "6 4" };
            let points = y.iter().enumerate().map(|(at, &y)| (across(at), down(height(y))));
            let line = points.clone().map(|(x, y)| format!("{x:.1} {y:.1}")).join(" ");
            let [key_x, key_y] = [RIGHT + 16.0, TOP + 10.0 + 22.0 * index as f64];
            svg += &format!(
                "<path d=\"M{key_x} {key_y}h28M{line}\" fill=\"none\" stroke=\"{colour}\" \
                 stroke-width=\"2\" stroke-dasharray=\"{dashes}\"/>\n"
            );
            for (x, y) in points {
                svg +=
                    &format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"2.5\" fill=\"{colour}\"/>");
            }
            svg += &label(key_x + 36.0, key_y, "start", name);
        }
        svg + "</svg>\n"
    }
}
