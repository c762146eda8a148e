#include <fauxscope/fauxscope.hpp>

int main() {
    auto sample = fauxscope::simulate(fauxscope::SpheroidRecipe{}, fauxscope::Seed{1});
    fauxscope::write_tiff("image.tif", sample.image);  // with axes and voxel size
    fauxscope::write_tiff("labels.tif", sample.labels);
}
