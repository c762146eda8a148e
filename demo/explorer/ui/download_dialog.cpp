#include <fauxscope/ext/option_text.hpp>

#include "ui/dialogs.hpp"

namespace fauxscope::explorer {

bool DownloadDialog::draw(Kit& kit, Explorer& explorer) {
    constexpr int most_samples = 100'000;
    kit.paragraph(
        "A zip file with images, labels, object tables and the recipe, as the command line lays "
        "them out. The first sample is the one on show; each further one is a new specimen.",
        kit.colours.dim);
    ImGui::Spacing();
    const ImRect row = kit.take_row(28);
    kit.write(row, "Number of samples", kit.colours.text);
    ImGui::SetCursorScreenPos({row.Max.x - 80, row.Min.y});
    kit.field("count", count_, 80);
    kit.toggle("clean", "Also the images without noise", clean_);
    ImGui::Spacing();
    if (!kit.button({.name = "download zip",
                     .icon = icon::download,
                     .label = "Download",
                     .style = Button::Style::accent,
                     .width = room(),
                     .height = 34}))
        return true;
    try {
        explorer.chores.download(
            static_cast<Index>(parse_whole(count_, "The number of samples", 1, most_samples)),
            clean_);
        return false;
    } catch (const InputError& error) {
        explorer.notice = {error.what(), true};
        return true;
    }
}

}  // namespace fauxscope::explorer
