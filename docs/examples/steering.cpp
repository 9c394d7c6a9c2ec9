// drove from C++: handles in smart pointers, failures as exceptions, and a callback that halves
// the rate after each epoch and stops after the fifth.
//
//     ./steering DATA MODEL
#include <drove.h>
#include <iostream>
#include <memory>
#include <stdexcept>

template <class Function, class... Arguments> void call(Function function, Arguments... arguments)
{
    drove_error error;

    if (function(arguments..., &error) != DROVE_OK) {
        throw std::runtime_error(error.message);
    }
}

// Every call that makes a handle does so through its first argument.
template <class Handle, class Function, class... Arguments>
auto make(void (*destroy)(Handle *), Function function, Arguments... arguments)
{
    Handle *handle = nullptr;

    call(function, &handle, arguments...);
    return std::unique_ptr<Handle, decltype(destroy)>(handle, destroy);
}

// An exception may not pass through the library.
static drove_verdict watch(void *, drove_trainer *trainer) noexcept
{
    const drove_report *report = drove_trainer_report(trainer);
    const double rate = drove_report_number(report, "rate");

    if (drove_report_number(report, "epoch_ended") == 0) {
        return DROVE_CONTINUE;
    }
    std::cout << "rate " << rate << ", loss " << drove_report_number(report, "loss") << '\n';
    drove_trainer_steer(trainer, "lr", rate / 2, nullptr);
    return drove_report_number(report, "epoch") < 5 ? DROVE_CONTINUE : DROVE_STOP;
}

static void train(const char *data_path, const char *model_path)
{
    const auto options = make(drove_options_destroy, drove_options_new);

    call(drove_options_set, options.get(), "schedule", "constant");
    call(drove_options_set, options.get(), "lr", "0.4");

    const auto data = make(drove_data_destroy, drove_data_read, data_path, nullptr, options.get());
    const auto trainer = make(drove_trainer_destroy, drove_trainer_new, options.get());

    drove_trainer_on_progress(trainer.get(), watch, nullptr);

    const auto model =
        make(drove_model_destroy, drove_trainer_fit, trainer.get(), data.get(), nullptr);

    call(drove_model_save, model.get(), model_path);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        std::cerr << "usage: steering DATA MODEL\n";
        return 2;
    }
    try {
        train(argv[1], argv[2]);
    } catch (const std::exception &failure) {
        std::cerr << failure.what() << '\n';
        return 1;
    }
}
