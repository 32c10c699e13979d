# From ctest's JSON to one line a test: name, seconds allowed, shell command.
def property($name): first(.properties[]? | select(.name == $name) | .value) // null;
def word: split($root) | map(@sh) | join("\"$ROOT\"");

.tests[]
| (property("WORKING_DIRECTORY") | word) as $folder
| [ "mkdir -p", $folder, "&& cd", $folder, "&& exec env",
    ((property("ENVIRONMENT") // [])[] | word), (.command[] | word) ] as $words
| "\($build)/\(.name)\t\(property("TIMEOUT") // 300 | floor)\t\($words | join(" "))"
