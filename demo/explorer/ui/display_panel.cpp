#include "ui/display_panel.hpp"

#include <algorithm>
#include <cmath>

namespace fauxscope::explorer {
namespace {

void draw_truth(Kit& kit, Explorer& explorer) {
    const std::vector<std::string>& layers = explorer.session.picture(0).layers;
    kit.heading("Ground truth");
    std::vector<std::string> modes{"Off", "Outlines", "Filled"};
    if (layers.empty()) modes = {"Off", "Tracks"};
    int mode =
        std::min(static_cast<int>(explorer.display.truth), static_cast<int>(modes.size()) - 1);
    if (kit.segments("truth", modes, mode)) explorer.display.truth = static_cast<Truth>(mode);
    auto layer = static_cast<int>(explorer.session.viewpoint.layer);
    if (layer >= std::ssize(layers)) layer = 0;
    if (layers.size() < 2 || !kit.menu("layer", layers, layer, room())) return;
    explorer.session.viewpoint.layer = layer;
    if (explorer.display.truth == Truth::hidden) explorer.display.truth = Truth::outlines;
}

void draw_colour_maps(Kit& kit, Display& display) {
    const std::span<const ColourMap> maps = colour_maps();
    const auto count = static_cast<float>(maps.size());
    const float width = std::floor((room() - 6 * (count - 1)) / count);
    for (int i = 0; i < std::ssize(maps); ++i) {
        if (i > 0) ImGui::SameLine();
        if (kit.pressable(concat("map/", maps[i].name), {width, 20})) display.set_map(i);
        kit.tip(maps[i].name);
        ImRect rect = last_item();
        pen().AddRect(rect.Min, rect.Max,
                      i == display.look(0).map ? kit.colours.accent : kit.colours.hover, 4, 0,
                      1.5f);
        rect.Expand(-3);
        for (int part = 0; part < 4; ++part) {
            const ImU32 from = packed(maps[i].stops[part]), to = packed(maps[i].stops[part + 1]);
            pen().AddRectFilledMultiColor(
                {ImLerp(rect.Min.x, rect.Max.x, part / 4.0f), rect.Min.y},
                {ImLerp(rect.Min.x, rect.Max.x, (part + 1) / 4.0f), rect.Max.y}, from, to, to,
                from);
        }
    }
}

std::vector<float> profile_of(const Picture& picture, Index channel,
                              const std::array<Vec3, 2>& ends) {
    if (picture.version == 0 || channel >= picture.info.channels) return {};
    const engine::Section& xy = picture.sections[0];
    const auto pixel = [&](const Vec3& at) {
        return (at - xy.origin.as<double>()) / xy.step.as<double>();
    };
    return line_profile(xy.image.view(0, channel), pixel(ends[0]), pixel(ends[1]));
}

void draw_profile(Kit& kit, const Explorer& explorer, Index channel) {
    const std::array<Vec3, 2>& ends = explorer.display.profile;
    const Picture& picture = explorer.session.picture(0);
    const std::array curves{profile_of(explorer.session.picture(1), channel, ends),
                            profile_of(picture, channel, ends)};
    float low = FLT_MAX, high = -FLT_MAX;
    for (const std::vector<float>& curve : curves)
        for (const float value : curve) low = std::min(low, value), high = std::max(high, value);
    ImRect plot = kit.take_row(84);
    kit.mark("profile/plot", plot);
    pen().AddRectFilled(plot.Min, plot.Max, kit.colours.raised, 6);
    plot.Expand(-6);
    for (const std::vector<float>& curve : curves) {
        for (std::size_t i = 0; i < curve.size(); ++i)
            pen().PathLineTo(ImLerp(plot.GetBL(), plot.GetTR(),
                                    ImVec2(i / (curve.size() - 1.0f),
                                           high > low ? (curve[i] - low) / (high - low) : 0)));
        pen().PathStroke(&curve == &curves[1] ? kit.colours.accent : kit.colours.dim, 0, 1.3f);
    }
    const Vec3& um = picture.info.spacing_um;
    const ImRect line = kit.take_row(14);
    kit.write(line, concat(rounded(low), " to ", rounded(high)), kit.colours.dim, kit.fonts.small);
    kit.write(line,
              um.x > 0 ? length_text(length((ends[1] - ends[0]) * um))
                       : rounded(length(ends[1] - ends[0])) + " px",
              kit.colours.dim, kit.fonts.small, 1);
}

void draw_tools(Kit& kit, Explorer& explorer, Index channel) {
    Session& session = explorer.session;
    Display& display = explorer.display;
    kit.heading("Look closer");
    kit.toggle("stages", "Stages of imaging", session.viewpoint.stages);
    kit.tip("One small area as specimen, blurred, sampled and noisy.");
    bool comparing = session.beside.has_value();
    const bool real = comparing && !session.beside->image.empty();
    if (kit.toggle("pin", real ? "Real image beside it" : "Pin to compare", comparing))
        session.beside = comparing ? std::optional(session.picture(0).from) : std::nullopt;
    kit.tip("Keeps this picture beside the one that you go on changing.");
    if (kit.toggle("profile", "Line profile", display.measuring)) {
        const Vec3 middle = session.picture(0).info.shape.as<double>() * Vec3{0, 0.5, 0.5};
        display.profile = {middle * Vec3{0, 1, 0.5}, middle * Vec3{0, 1, 1.5}};
    }
    kit.tip("Drag on the picture to plot its values along a line.");
    if (display.measuring) draw_profile(kit, explorer, channel);
}

/// The dye that the recipe gives a channel.
std::string channel_name(const Session& session, Index channel) {
    if (session.picture(0).info.rgb)
        return std::array{"red", "green", "blue", "alpha"}[channel % 4];
    for (const engine::ParameterInfo& parameter : session.description().parameters)
        if (parameter.key == concat("channels.", channel, ".dye")) return to_text(parameter.value);
    return concat("channel ", channel);
}

}  // namespace

void DisplayPanel::draw_channels(Kit& kit, Explorer& explorer) {
    const Look& look = explorer.display.look(0);
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {2, 0});
    for (Index channel = 0; channel < std::ssize(look.channels); ++channel) {
        if (kit.pressable(concat("channel/", channel), {room() - 26, 24})) channel_ = channel;
        const ImRect rect = last_item();
        if (channel == channel_) pen().AddRectFilled(rect.Min, rect.Max, kit.colours.raised, 6);
        pen().AddCircleFilled(rect.Min + ImVec2(12, 12), 5, packed(look.channels[channel].colour));
        kit.write({rect.Min + ImVec2(24, 0), rect.Max}, channel_name(explorer.session, channel),
                  look.shows(channel) ? kit.colours.text : kit.colours.dim);
        ImGui::SameLine();
        if (kit.button({.name = concat("channel/", channel, "/show"),
                        .icon = look.shows(channel) ? icon::eye : icon::eye_off,
                        .tip = "Show or hide this channel",
                        .style = Button::Style::bare,
                        .height = 24}))
            explorer.display.toggle_channel(channel);
    }
    ImGui::PopStyleVar();
    ImGui::Spacing();
}

void DisplayPanel::draw_histogram(Kit& kit, Display& display, const Picture& picture) {
    constexpr int bins = 64;
    Contrast contrast = display.look(0).channels[channel_].contrast;
    kit.pressable("histogram", {room(), 64});
    kit.tip(
        "The values of this plane, with counts on a square-root scale. Drag the two lines to set "
        "black and white.");
    const std::array counted{picture.version, display.version(), channel_};
    if (!ImGui::IsItemActive() && std::exchange(counted_, counted) != counted) {
        const View<const float> plane = picture.sections[0].image.view(0, channel_);
        const float margin = picture.info.rgb ? 0 : contrast.high - contrast.low;
        axis_ = {contrast.low - 0.08f * margin, contrast.high + 0.35f * margin};
        if (picture.info.rgb) axis_ = {0, std::max(255.0f, contrast.high)};
        counts_ = histogram({plane.data(), static_cast<std::size_t>(plane.size())}, axis_, bins);
    }
    ImRect plot = last_item();
    pen().AddRectFilled(plot.Min, plot.Max, kit.colours.raised, 6);
    plot.Expand(-6);
    const auto x_of = [&](float share) { return ImLerp(plot.Min.x, plot.Max.x, share); };
    const float span = axis_.high - axis_.low,
                most = std::max(1.0f, *std::max_element(counts_.begin(), counts_.end()));
    if (ImGui::IsItemActive() && ImGui::IsMouseDown(0)) {
        const float value =
            axis_.low + span * ImSaturate((ImGui::GetMousePos().x - plot.Min.x) / plot.GetWidth());
        if (ImGui::IsItemActivated()) holding_high_ = value > (contrast.low + contrast.high) / 2;
        if (holding_high_)
            contrast.high = std::max(value, contrast.low + span / 100);
        else
            contrast.low = std::min(value, contrast.high - span / 100);
        display.set_contrast(channel_, contrast);
    }
    for (int bin = 0; bin < bins; ++bin)
        pen().AddRectFilled({x_of(bin * 1.0f / bins),
                             plot.Max.y - plot.GetHeight() * std::sqrt(counts_[bin] / most)},
                            {x_of((bin + 1.0f) / bins), plot.Max.y}, faded(kit.colours.dim, 0.65f));
    for (const float value : {contrast.low, contrast.high}) {
        const float x = std::round(x_of(ImSaturate((value - axis_.low) / span)));
        pen().AddRectFilled({x - 1, plot.Min.y}, {x + 1, plot.Max.y}, kit.colours.accent);
        pen().AddCircleFilled({x, plot.Min.y + 2}, 4, kit.colours.accent);
    }
    const ImRect line = kit.take_row(14);
    kit.write(line, "black " + rounded(contrast.low), kit.colours.dim, kit.fonts.small);
    kit.write(line, "white " + rounded(contrast.high), kit.colours.dim, kit.fonts.small, 1);
}

void DisplayPanel::draw(Kit& kit, Explorer& explorer) {
    const Picture& picture = explorer.session.picture(0);
    Display& display = explorer.display;
    if (picture.version == 0) return;
    if (channel_ >= picture.info.channels) channel_ = 0;
    draw_truth(kit, explorer);
    if (picture.info.shape.z > 1) {
        section_break();
        kit.heading("Stack");
        kit.toggle("side views", "XZ and YZ views", display.side_views);
        kit.toggle("projection", "Maximum projection", explorer.session.viewpoint.projection);
    }
    section_break();
    kit.heading("Contrast");
    const Button automatic{
        .name = "auto contrast",
        .label = "Auto",
        .tip = "Fit black and white to each new picture. Turn it off to see changes in brightness.",
        .on = display.automatic(),
        .height = 22};
    ImGui::SameLine(ImGui::GetContentRegionMax().x - kit.width_of(automatic));
    if (kit.button(automatic)) display.set_automatic(!display.automatic());
    if (picture.info.channels > 1) draw_channels(kit, explorer);
    draw_histogram(kit, display, picture);
    if (picture.info.channels == 1) draw_colour_maps(kit, display);
    section_break();
    draw_tools(kit, explorer, channel_);
}

}  // namespace fauxscope::explorer
