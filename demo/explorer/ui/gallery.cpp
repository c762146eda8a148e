#include <algorithm>
#include <cmath>

#include "ui/dialogs.hpp"

namespace fauxscope::explorer {

bool Gallery::draw_card(Kit& kit, const Explorer& explorer, std::size_t index, float width) {
    const GalleryCard& card = explorer.chores.cards()[index];
    const ImVec2 frame(width, std::floor(width * 0.68f));
    const bool pressed = kit.pressable(concat("preset/", card.spec.model, "/", card.spec.preset),
                                       frame + ImVec2(0, 28));
    const ImRect rect = last_item(), picture(rect.Min, rect.Min + frame);
    const Spec& now = explorer.session.spec();
    const bool present = now.model == card.spec.model && now.preset == card.spec.preset;
    Texture& texture = thumbnails_[index];
    if (texture.empty() && !card.thumbnail.empty())
        texture.load(colourise(card.thumbnail, {fitted_looks(card.thumbnail)}));
    if (texture.empty()) {
        pen().AddRectFilled(picture.Min, picture.Max, kit.colours.raised, 8);
        kit.write(picture, icon::microscope, kit.colours.dim, nullptr, 0.5f);
    } else {
        const Zyx<float> shape = card.thumbnail.shape().as<float>();
        const ImVec2 cover = frame / ImVec2(shape.x, shape.y),
                     half = cover / (2 * std::max(cover.x, cover.y));
        pen().AddImageRounded(texture.id(), picture.Min, picture.Max, ImVec2(0.5f, 0.5f) - half,
                              ImVec2(0.5f, 0.5f) + half, IM_COL32_WHITE, 8);
    }
    if (present || ImGui::IsItemHovered())
        pen().AddRect(picture.Min - ImVec2(2, 2), picture.Max + ImVec2(2, 2),
                      present ? kit.colours.accent : kit.colours.dim, 10, 0, 2);
    kit.write({picture.GetBL() + ImVec2(2, 0), rect.Max}, card.spec.preset,
              present ? kit.colours.accent : kit.colours.text);
    if (ImGui::IsItemHovered()) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    kit.tip(card.summary);
    return pressed;
}

bool Gallery::draw(Kit& kit, Explorer& explorer) {
    constexpr float gap = 12, least_width = 120;
    const std::vector<GalleryCard>& cards = explorer.chores.cards();
    while (thumbnails_.size() < cards.size()) thumbnails_.emplace_back();
    if (cards.empty()) kit.paragraph("Looking for the models…", kit.colours.dim);
    int most_presets = 5;
    for (const engine::ModelInfo& model : explorer.chores.models())
        most_presets = std::max(most_presets, static_cast<int>(model.presets.size()));
    const int columns =
        std::clamp(static_cast<int>((room() + gap) / (least_width + gap)), 1, most_presets);
    const float width = std::floor((room() + gap) / static_cast<float>(columns) - gap);
    bool open = true;
    std::size_t index = 0;
    for (const engine::ModelInfo& model : explorer.chores.models()) {
        ImRect head = kit.take_row(22);
        kit.write(head, model.name, kit.colours.text, kit.fonts.strong);
        head.Min.x += kit.size_of(model.name, kit.fonts.strong).x + 10;
        kit.write(head, model.summary, kit.colours.dim);
        for (int i = 0; i < std::ssize(model.presets); ++i, ++index) {
            if (i % columns != 0) ImGui::SameLine(0, gap);
            if (!draw_card(kit, explorer, index, width)) continue;
            explorer.session.open(cards[index].spec);
            open = false;
        }
    }
    return open;
}

}  // namespace fauxscope::explorer
