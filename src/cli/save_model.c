#include "cli/save_model.h"

#include "base/output.h"
#include "base/sizes.h"
#include "store/model_file.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SUFFIX ".drove"

/* The name is new, and only the user can read the file. */
static bool rescue(const struct predictor *predictor, const char *folder, char path[PATH_MAX])
{
    drove_error unused;

    snprintf(path, PATH_MAX, "%s/rescued-XXXXXX" SUFFIX, folder);

    const int descriptor = mkstemps(path, strlen(SUFFIX));

    if (descriptor < 0) {
        return false;
    }
    close(descriptor);
    if (!drove_predictor_save(predictor, path, &unused)) {
        unlink(path);
        return false;
    }
    return true;
}

bool save_model(const struct predictor *predictor, const char *path, drove_error *error)
{
    const char *const folders[] = {".", drove_temporary_folder()};
    char rescued[PATH_MAX];
    drove_error cause;

    if (drove_predictor_save(predictor, path, &cause)) {
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (rescue(predictor, folders[i], rescued)) {
            return FAIL(error, cause.status, "%s; the model is in %s instead", cause.message,
                        rescued);
        }
    }
    *error = cause;
    return false;
}
