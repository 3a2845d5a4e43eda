#include "cli/commands/reader_command.hpp"

int main(int argc, char** argv) { return kp::run_reader(kp::ReaderOutput::table, argc, argv); }
