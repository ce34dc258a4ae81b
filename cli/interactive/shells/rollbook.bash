_rollbook() {
    local line=${COMP_LINE:0:COMP_POINT} word=${COMP_WORDS[COMP_CWORD]} found
    COMPREPLY=()
    while IFS= read -r found; do
        # Bash splits words at : and =, and replaces only what follows it.
        [[ $word == [\"\']* ]] || { found=${found##*[:=]}; printf -v found %q "$found"; found=${found//\\,/,}; }
        COMPREPLY+=("$found")
    done < <(rollbook completion bash --line "$line" 2>/dev/null)
}
complete -o default -F _rollbook rollbook
