_rollbook() {
    local -a found
    found=(${(f)"$(rollbook completion zsh --line "${words[1,CURRENT-1]} $compstate[quote]$PREFIX" 2>/dev/null)"})
    (( $#found )) && compadd -U -- $found || _files
}
compdef _rollbook rollbook
