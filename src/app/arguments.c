#include "app/arguments.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"

#include <string.h>

typedef struct {
  ice_option id;
  const char *name, *alias;
  const char *value; /* as the help shows it; NULL for a switch */
  const char *purpose;
} option;

static const option options[] = {
    {ICE_OPTION_OUTPUT, "-o", "--output", "FILE",
     "the result (STEM.result.nc for STEM.yaml); ISSM's format if it ends in .outbin"},
    {ICE_OPTION_BACKEND, "--backend", NULL, "auto|cuda|cpu|reference", "where to compute"},
    {ICE_OPTION_SET, "--set", NULL, "KEY=VALUE", "set a key of the deck; may be repeated"},
    {ICE_OPTION_RESTART, "--restart", NULL, "FILE", "go on from a checkpoint of the same problem"},
    {ICE_OPTION_RTOL, "--rtol", NULL, "R", "the largest relative L2 difference that passes (1e-6)"},
    {ICE_OPTION_SWEEPS_ONLY, "--sweeps-only", NULL, NULL, "time sweeps, but no whole solve"},
};

static void show_command(const ice_log *log, const ice_command *command) {
  char *line = ice_text_format("  icestream %s", command->name);
  if (*command->operands) ice_text_append(&line, " %s", command->operands);
  for (const option *o = options; o < options + ICE_COUNT(options); o++)
    if (command->options & o->id)
      ice_text_append(&line, " [%s%s%s]%s", o->name, o->value ? " " : "", o->value ? o->value : "",
                      o->id == ICE_OPTION_SET ? "..." : "");
  ice_say(log, "%s\n      %s", line, command->purpose);
  free(line);
}

static void show_help(const ice_log *log, const ice_command *commands, const ice_command *only) {
  ice_say(log,
          "icestream solves depth-integrated equations of ice flow on GPUs and CPUs.\n\nUsage:");
  for (const ice_command *command = commands; command->name; command++)
    if (!only || command == only) show_command(log, command);
  if (!only) ice_say(log, "  icestream --help | --version");
  ice_say(log, "\nINPUT is a YAML deck, a mesh file or an ISSM .bin model.\n");
  for (const option *o = options; o < options + ICE_COUNT(options); o++)
    if (!only || only->options & o->id) ice_say(log, "  %-14s %s", o->name, o->purpose);
  ice_say(log, "\nExit status: 0 done; 1 a difference was found; 2 bad input; 3 not converged;\n"
               "4 out of memory or disk, or a system failure; 75 stopped, with a checkpoint.");
}

static bool is_named(const char *word, size_t length, const char *name) {
  return name && strlen(name) == length && strncmp(word, name, length) == 0;
}

static const option *find_option(const ice_command *command, const char *word, ice_error *err) {
  const size_t length = strcspn(word, "=");
  for (const option *o = options; o < options + ICE_COUNT(options); o++)
    if (command->options & o->id &&
        (is_named(word, length, o->name) || is_named(word, length, o->alias)))
      return o;
  ice_fail(err, ICE_BAD_INPUT, "%s has no option %.*s; 'icestream %s --help' lists those it has",
           command->name, (int)length, word, command->name);
  return NULL;
}

static void add_set(ice_arguments *arguments, const char *prefix, const char *value) {
  arguments->sets = ice_resize(arguments->sets, arguments->n_sets + 1, sizeof *arguments->sets);
  arguments->sets[arguments->n_sets++] = ice_text_format("%s%s", prefix, value);
}

static void take_value(ice_arguments *arguments, ice_option id, const char *value, ice_error *err) {
  if (id == ICE_OPTION_OUTPUT) arguments->output = value;
  if (id == ICE_OPTION_RESTART) arguments->restart = value;
  if (id == ICE_OPTION_BACKEND && strcmp(value, "gpu") == 0) /* its nearest choice is cpu */
    ice_fail(err, ICE_BAD_INPUT, "there is no back end 'gpu'; for a GPU, use --backend cuda");
  if (id == ICE_OPTION_BACKEND) add_set(arguments, "run.backend=", value);
  if (id == ICE_OPTION_SET) add_set(arguments, "", value);
  if (id != ICE_OPTION_RTOL) return;
  char *end = NULL;
  arguments->rtol = strtod(value, &end);
  if (*end || !(arguments->rtol >= 0))
    ice_fail(err, ICE_BAD_INPUT, "--rtol is '%s'; give a number of 0 or more, such as 1e-6", value);
}

/* Returns how many words the option takes up. */
static int take_option(ice_arguments *arguments, char **words, ice_error *err) {
  const option *o = find_option(arguments->command, words[0], err);
  if (!o) return 1;
  const char *joined = strchr(words[0], '=');
  if (!o->value) {
    if (joined) ice_fail(err, ICE_BAD_INPUT, "%s takes no value", o->name);
    arguments->sweeps_only |= o->id == ICE_OPTION_SWEEPS_ONLY;
    return 1;
  }
  const char *value = joined ? joined + 1 : words[1];
  if (value && *value && (joined || strncmp(value, "--", 2) != 0))
    take_value(arguments, o->id, value, err);
  else
    ice_fail(err, ICE_BAD_INPUT, "%s needs a value: %s %s", o->name, o->name, o->value);
  return joined ? 1 : 2;
}

static ice_status take_words(ice_arguments *arguments, char **words, ice_error *err) {
  const ice_command *command = arguments->command;
  int n_operands = 0;
  bool only_operands = false;
  while (!err->status && *words) {
    if (!only_operands && strcmp(*words, "--") == 0) {
      only_operands = true;
      words++;
    } else if (!only_operands && **words == '-') {
      words += take_option(arguments, words, err);
    } else if (n_operands < command->most_operands) {
      arguments->operands[n_operands++] = *words++;
    } else if (strchr(*words, '=') && command->options & ICE_OPTION_SET) {
      ice_fail(err, ICE_BAD_INPUT, "'%s' looks like a setting; put --set before each one", *words);
    } else {
      ice_fail(err, ICE_BAD_INPUT, "'%s' is one argument too many for: icestream %s %s", *words,
               command->name, command->operands);
    }
  }
  if (n_operands < command->least_operands)
    ice_fail(err, ICE_BAD_INPUT, "an argument is missing from: icestream %s %s", command->name,
             command->operands);
  return err->status;
}

static bool mentions(char **words, const char *word) {
  for (; *words && strcmp(*words, "--") != 0; words++)
    if (strcmp(*words, word) == 0) return true;
  return false;
}

/* The command that is within so many slips of a word, and nearest to it; or NULL. */
static const ice_command *find_command(const ice_command *commands, const char *word, int slips) {
  const ice_command *nearest = NULL;
  for (const ice_command *command = commands; command->name; command++) {
    const int distance = strcmp(word, command->name) == 0
                             ? 0
                             : (int)ice_max(1, ice_text_distance(word, command->name));
    if (distance > slips) continue;
    nearest = command;
    slips = distance - 1;
  }
  return nearest;
}

static ice_status refuse_command(const ice_command *commands, const char *word, ice_error *err) {
  if (*word == '-')
    return ice_fail(err, ICE_BAD_INPUT,
                    "the command must come first, and '%s' is none; 'icestream --help' lists them",
                    word);
  if (strchr(word, '.'))
    return ice_fail(err, ICE_BAD_INPUT, "'%s' is no command; to solve it: icestream run %s", word,
                    word);
  const ice_command *nearest = find_command(commands, word, 2);
  if (nearest)
    return ice_fail(err, ICE_BAD_INPUT, "'%s' is no command; did you mean '%s'?", word,
                    nearest->name);
  return ice_fail(err, ICE_BAD_INPUT, "'%s' is no command; 'icestream --help' lists them", word);
}

ice_status ice_arguments_parse(const ice_log *log, ice_arguments *arguments,
                               const ice_command *commands, int argc, char **argv, ice_error *err) {
  *arguments = (ice_arguments){.rtol = 1e-6};
  if (argc < 2)
    return ice_fail(err, ICE_BAD_INPUT, "no command was given; 'icestream --help' lists them");
  const ice_command *command = find_command(commands, argv[1], 0);
  if (strcmp(argv[1], "help") == 0) {
    show_help(log, commands, argc > 2 ? find_command(commands, argv[2], 0) : NULL);
  } else if (mentions(argv + 1, "--help") || mentions(argv + 1, "-h")) {
    show_help(log, commands, command);
  } else if (mentions(argv + 1, "--version")) {
    ice_say(log, "icestream %s", ICESTREAM_VERSION);
  } else if (command) {
    arguments->command = command;
    take_words(arguments, argv + 2, err);
  } else {
    refuse_command(commands, argv[1], err);
  }
  return err->status;
}

void ice_arguments_free(ice_arguments *arguments) {
  for (int i = 0; i < arguments->n_sets; i++) free(arguments->sets[i]);
  free(arguments->sets);
}
