//! Each walker's own picture.

mod divisions;
mod lanes;
mod parts;
mod threads;
mod wheels;
mod workgroup;

use stridelab::plan::{GpuMethod, Method, Target};

use super::svg::Svg;
use crate::explore::Moment;

const SHOWN_ELSEWHERE: &str = "This walk is drawn on its arrays and their memory.";

fn remark(svg: &mut Svg, text: &str) {
    svg.text("l i2", (0.0, 24.0), text);
    svg.height = 40.0;
}

pub fn draw(moment: &Moment, width: f64) -> Svg {
    let mut svg = Svg::default();
    match (&moment.scene.plan.method, moment.scene.walk.walker) {
        _ if moment.cursor.is_none() => remark(&mut svg, "There is nothing to walk over."),
        (Method::Zip(_), _) => remark(&mut svg, SHOWN_ELSEWHERE),
        _ if moment.scene.is_zip() => remark(&mut svg, SHOWN_ELSEWHERE),
        _ if moment.step().is_none() => remark(&mut svg, "No step is in hand."),
        (Method::Empty | Method::Naive, _) => divisions::draw(&mut svg, moment, width),
        (Method::Odometer(method), _) => wheels::draw(&mut svg, moment, method, width),
        (Method::Vector(method), Target::Threads) => threads::draw(&mut svg, moment, method, width),
        (Method::Vector(method), _) => lanes::draw(&mut svg, moment, method, width),
        (Method::Gpu(GpuMethod { dispatch, .. }), _) => workgroup::draw(&mut svg, moment, dispatch, width),
    }
    svg
}
