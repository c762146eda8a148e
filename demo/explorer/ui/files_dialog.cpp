#include <algorithm>

#include <fauxscope/ext/option_text.hpp>

#include "state/controls.hpp"
#include "ui/dialogs.hpp"

namespace fauxscope::explorer {
namespace {

void draw_drop_zone(Kit& kit, Explorer& explorer, float height) {
    if (kit.pressable("choose files", {room(), height}) && !explorer.host.choose_files())
        explorer.notice = {"Drag the files from your file manager onto this window."};
    const ImRect rect = last_item();
    pen().AddRectFilled(rect.Min, rect.Max,
                        ImGui::IsItemHovered() ? kit.colours.hover : kit.colours.raised, 8);
    kit.write(rect, concat(icon::upload, "   Drop files or folders anywhere, or click to choose"),
              kit.colours.text, nullptr, 0.5f);
}

void draw_introduction(Kit& kit) {
    constexpr std::pair<const char*, const char*> uses[] = {
        {"Images with labels",
         "Learn from them, and see real beside synthetic. Name them a.tif and a_masks.png, or put "
         "them in folders called images and labels."},
        {"One image",
         "A TIFF, PNG, JPEG or BMP to use as a PSF or a background, or to compare with."},
        {"A recipe or a learned file", "Opens at once."}};
    for (const auto& [title, text] : uses) {
        kit.heading(title);
        kit.paragraph(text, kit.colours.dim);
    }
}

void draw_notes(Kit& kit, const std::vector<std::string>& notes, ImU32 colour) {
    constexpr std::size_t most = 40;
    for (std::size_t i = 0; i < std::min(notes.size(), most); ++i)
        kit.paragraph(notes[i], colour, kit.fonts.small);
    if (notes.size() > most)
        kit.paragraph(concat("And ", notes.size() - most, " more."), colour, kit.fonts.small);
}

/// Returns whether the image was put to a use.
bool draw_uses(Kit& kit, Explorer& explorer, const engine::Source& image) {
    kit.heading("Use the chosen image");
    const float right = ImGui::GetCursorScreenPos().x + room();
    bool used = kit.button({.name = "use/beside", .label = "Beside the picture"});
    if (used) explorer.session.beside = image;
    for (const ParameterInfo& parameter : explorer.session.description().parameters) {
        if (parameter.kind != Parameter::Kind::asset || parameter.key == "learned") continue;
        const Button use{.name = "use/" + parameter.key,
                         .label = "As " + short_label(parameter),
                         .tip = parameter.help};
        if (last_item().Max.x + 6 + kit.width_of(use) <= right) ImGui::SameLine();
        if (!kit.button(use)) continue;
        explorer.session.set(parameter.key, image.image);
        used = true;
    }
    return used;
}

bool draw_report(Kit& kit, Explorer& explorer) {
    kit.heading("What was learned");
    draw_notes(kit, explorer.chores.learned().report, kit.colours.text);
    ImGui::Spacing();
    const bool done = kit.button({.name = "see result",
                                  .label = "See real beside synthetic",
                                  .style = Button::Style::accent});
    ImGui::SameLine();
    if (kit.button({.name = "save learned",
                    .icon = icon::download,
                    .label = "Learned file",
                    .tip = "It holds pieces of your images."}))
        explorer.chores.save_learned();
    ImGui::SameLine();
    if (kit.button({.name = "back", .label = "Back to the files", .style = Button::Style::bare}))
        explorer.chores.dismiss_report();
    return !done;
}

void draw_list(Kit& kit, const engine::Inventory& inventory, std::size_t& chosen) {
    constexpr float row_height = 24;
    const auto count = static_cast<int>(inventory.images.size());
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
    ImGui::BeginChild("images", {0, row_height * std::min(4.5f, static_cast<float>(count))});
    ImGuiListClipper clipper;
    clipper.Begin(count, row_height);
    while (clipper.Step())
        for (std::size_t i = clipper.DisplayStart; i < static_cast<std::size_t>(clipper.DisplayEnd);
             ++i) {
            const engine::Source& source = inventory.images[i];
            if (kit.pressable(concat("image/", i), {room(), row_height})) chosen = i;
            ImRect rect = last_item();
            if (i == chosen)
                pen().AddRectFilled(rect.Min, rect.Max, faded(kit.colours.accent, 0.16f), 6);
            rect.Expand({-8, 0});
            const float middle = rect.GetCenter().x;
            const auto name = [](const std::string& path) {
                return path.substr(path.rfind('/') + 1);
            };
            kit.write({rect.Min, {middle, rect.Max.y}}, name(source.image), kit.colours.text);
            kit.write({{middle, rect.Min.y}, rect.Max},
                      source.labels.empty() ? "no labels" : "labels: " + name(source.labels),
                      kit.colours.dim, kit.fonts.small, 1);
        }
    ImGui::EndChild();
    ImGui::PopStyleVar();
    ImGui::Spacing();
}

}  // namespace

void FilesDialog::draw_learning(Kit& kit, Explorer& explorer) {
    std::vector<std::string> names;
    for (const engine::ModelInfo& model : explorer.chores.models())
        if (model.learns) names.push_back(model.name);
    if (names.empty()) return;
    const Spec& spec = explorer.session.spec();
    auto chosen = static_cast<int>(
        (std::find(names.begin(), names.end(), form_.model.empty() ? spec.model : form_.model) -
         names.begin()) %
        std::ssize(names));
    kit.heading("Learn from the labelled images");
    if (kit.segments("learn", names, chosen)) form_.model = names[chosen];
    const bool can_add = !spec.learned.empty() && spec.model == names[chosen];
    if (can_add) kit.toggle("learn/add", "Add to what was learned before", form_.add_to_present);
    form_.add_to_present &= can_add;

    const Button learn{.name = "learn",
                       .icon = icon::graduation_cap,
                       .label = "Learn",
                       .style = Button::Style::accent,
                       .enabled = !explorer.chores.progress(),
                       .height = 28};
    const float width = (room() - kit.width_of(learn) - 18) / 3;
    kit.field("learn/spacing", form_.spacing_um, width, "Voxel size in µm");
    kit.tip("One size, or Y,X, or Z,Y,X. Leave it empty if the files state it.");
    ImGui::SameLine();
    kit.field("learn/channel", channel_, width, "Channel");
    kit.tip("Counted from 0. Needed only where the images have channels that differ.");
    ImGui::SameLine();
    kit.field("learn/layer", form_.layer, width, "Layer");
    kit.tip(
        "What the labels show, for a model with several kinds of object: nuclei or glands, say.");
    ImGui::SameLine();
    if (!kit.button(learn)) return;
    try {
        form_.model = names[chosen];
        form_.channel = trimmed(channel_).empty()
                            ? -1
                            : static_cast<int>(parse_whole(channel_, "The channel", 0, 999));
        explorer.chores.learn(form_);
    } catch (const InputError& error) {
        explorer.notice = {error.what(), true};
    }
}

bool FilesDialog::draw(Kit& kit, Explorer& explorer) {
    if (!explorer.chores.learned().report.empty()) return draw_report(kit, explorer);
    const engine::Inventory& inventory = explorer.chores.inventory();
    draw_drop_zone(kit, explorer, inventory.images.empty() ? 96 : 36);
    bool open = true;
    if (inventory.images.empty()) {
        draw_introduction(kit);
    } else {
        std::size_t& chosen = explorer.chores.chosen_image;
        chosen = std::min(chosen, inventory.images.size() - 1);
        draw_list(kit, inventory, chosen);
        draw_notes(kit, inventory.notes, kit.colours.dim);
        if (!inventory.images[0].labels.empty()) draw_learning(kit, explorer);
        open = !draw_uses(kit, explorer, inventory.images[chosen]);
    }
    section_break();
    kit.write(kit.take_row(24), "Nothing leaves your computer.", kit.colours.dim, kit.fonts.small);
    const Button forget{.name = "forget files",
                        .label = "Clear the list",
                        .style = Button::Style::bare,
                        .height = 24};
    if (inventory.images.empty()) return open;
    ImGui::SameLine(ImGui::GetContentRegionMax().x - kit.width_of(forget));
    if (kit.button(forget)) explorer.chores.forget_images();
    return open;
}

}  // namespace fauxscope::explorer
