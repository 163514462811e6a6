#include "bench/plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace ikada::bench {
namespace {

constexpr int kWidth = 760;
constexpr int kHeight = 440;
constexpr double kLeft = 80;
constexpr double kRight = kWidth - 30;
constexpr double kTop = 70;
constexpr double kBottom = kHeight - 55;
constexpr double kMaxRateTicks = 8;

struct Curve {
  const char* name;
  const char* colour;  // told apart with any kind of colour blindness
  double Latencies::Summary::* microseconds;
};

constexpr std::array kCurves{Curve{"p50", "#0072b2", &Latencies::Summary::p50_us},
                             Curve{"p99", "#e69f00", &Latencies::Summary::p99_us},
                             Curve{"p99.9", "#444444", &Latencies::Summary::p999_us}};

std::string text_at(double x, double y, const char* anchor, const std::string& text,
                    const char* attributes = "") {
  std::string escaped;
  for (const char c : text) escaped += c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c);
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}' {}>{}</text>\n", x, y, anchor,
                     attributes, escaped);
}

std::string line(double x1, double y1, double x2, double y2, const char* colour, int width = 1) {
  return fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' stroke='{}' stroke-width='{}'/>\n", x1,
                     y1, x2, y2, colour, width);
}

std::string rate_label(double per_s) {
  if (per_s >= 1e6) return fmt::format("{:g} M", per_s / 1e6);
  return per_s >= 1e3 ? fmt::format("{:g} k", per_s / 1e3) : fmt::format("{:g}", per_s);
}

std::string time_label(double microseconds) {
  if (microseconds >= 1e6) return fmt::format("{:g} s", microseconds / 1e6);
  if (microseconds >= 1e3) return fmt::format("{:g} ms", microseconds / 1e3);
  return fmt::format("{:g} µs", microseconds);
}

// The scales: round steps of throughput from zero, and whole decades of latency.
class Axes {
 public:
  explicit Axes(std::span<const PlotPoint> points) {
    if (points.empty()) return;
    double fastest = 0;
    double least_us = points.front().latency.p50_us;
    double most_us = 0;
    for (const PlotPoint& point : points) {
      fastest = std::max(fastest, point.per_s);
      least_us = std::min(least_us, point.latency.p50_us);
      most_us = std::max(most_us, point.latency.p999_us);
    }
    const double decade = std::pow(10, std::floor(std::log10(fastest / kMaxRateTicks)));
    for (const double factor : {10, 5, 2, 1}) {
      if (factor * decade * kMaxRateTicks >= fastest) step_ = factor * decade;
    }
    steps_ = static_cast<int>(std::ceil(fastest / step_));
    lowest_ = static_cast<int>(std::floor(std::log10(least_us)));
    highest_ = static_cast<int>(std::floor(std::log10(most_us))) + 1;
  }

  double x(double per_s) const { return std::lerp(kLeft, kRight, per_s / (step_ * steps_)); }
  double y(double microseconds) const {
    return std::lerp(kBottom, kTop, (std::log10(microseconds) - lowest_) / (highest_ - lowest_));
  }

  std::string draw() const {
    std::string svg;
    for (int power = lowest_; power <= highest_; ++power) {
      const double microseconds = std::pow(10, power);
      for (int multiple = 2; multiple < 10 && power < highest_; ++multiple) {
        const double minor = y(multiple * microseconds);
        svg += line(kLeft, minor, kRight, minor, "#f0f0f0");
      }
      svg += line(kLeft, y(microseconds), kRight, y(microseconds), "#cccccc");
      svg += text_at(kLeft - 8, y(microseconds) + 4, "end", time_label(microseconds));
    }
    for (int step = 0; step <= steps_; ++step) {
      svg += line(x(step * step_), kTop, x(step * step_), kBottom, "#cccccc");
      svg += text_at(x(step * step_), kBottom + 18, "middle", rate_label(step * step_));
    }
    return svg +
           text_at((kLeft + kRight) / 2, kHeight - 14, "middle",
                   "operations acknowledged a second") +
           text_at(-(kTop + kBottom) / 2, 20, "middle", "latency from when due",
                   "transform='rotate(-90)'");
  }

 private:
  double step_ = 1;
  int steps_ = 1;
  int lowest_ = 0;
  int highest_ = 1;
};

std::string draw(const Curve& curve, std::span<const PlotPoint> points, const Axes& axes) {
  std::string corners;
  std::string dots;
  for (const PlotPoint& point : points) {
    const double x = axes.x(point.per_s);
    const double y = axes.y(point.latency.*curve.microseconds);
    corners += fmt::format("{:.1f},{:.1f} ", x, y);
    dots += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3' fill='{}'/>\n", x, y, curve.colour);
  }
  return fmt::format("<polyline points='{}' fill='none' stroke='{}' stroke-width='2'/>\n{}",
                     corners, curve.colour, dots);
}

}  // namespace

std::string plot(const std::string& title, std::span<const PlotPoint> points) {
  std::vector<PlotPoint> shown(points.begin(), points.end());
  std::erase_if(shown, [](const PlotPoint& point) { return point.latency.count == 0; });
  const Axes axes(shown);
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' font-size='12'>\n<rect width='{0}' height='{1}' fill='white'/>\n",
      kWidth, kHeight);
  svg += text_at(kLeft, 26, "start", title, "font-size='13'") + axes.draw();
  double legend_x = kLeft;
  for (const Curve& curve : kCurves) {
    svg += draw(curve, shown, axes) + line(legend_x, 50, legend_x + 20, 50, curve.colour, 2) +
           text_at(legend_x + 26, 54, "start", curve.name);
    legend_x += 80;
  }
  return svg + "</svg>\n";
}

}  // namespace ikada::bench
