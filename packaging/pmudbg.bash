# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Bash completion for pmudbg. Commands and options are read from its --help.

# _pmudbg_offer WORDS [HEAD]: offers each word, behind HEAD, that goes on from what was typed.
_pmudbg_offer() {
	local word words

	read -rd '' -a words <<<"$1"
	for word in "${words[@]}"; do
		[[ ${2-}$word != "$cur"* ]] || COMPREPLY+=("${2-}$word")
	done
}

# The same, for the last member of a list with commas.
_pmudbg_offer_member() {
	_pmudbg_offer "$1" "${cur%"${cur##*,}"}"
	compopt -o nospace 2>/dev/null
}

_pmudbg_offer_files() {
	mapfile -t COMPREPLY < <(compgen -f -- "$cur")
	compopt -o filenames 2>/dev/null
}

_pmudbg_cpus() {
	local range

	tr , '\n' </sys/devices/system/cpu/online | while read -r range; do
		seq "${range%-*}" "${range#*-}"
	done
}

_pmudbg_events() {
	echo cycles instructions branches branch-misses cache-misses cpu-clock task-clock page-faults
	compgen -G '/sys/bus/event_source/devices/cpu*/events/*' |
		awk -F/ '$NF !~ /\./ { print $(NF - 2) "/" $NF "/" }'
}

# Prints "--long ARGUMENT" if $help says that the option $1, in either form, takes an argument.
_pmudbg_argument_of() {
	sed -nE 's/^  (-., |    )(--[^ ]+ [^ ]+).*/\1\2/p' <<<"$help" |
		awk -v option="$1" '$1 == option "," || $(NF - 1) == option { print $(NF - 1), $NF }'
}

_pmudbg_argument() {
	case $1 in
	--cpu\ *) _pmudbg_offer_member "$(_pmudbg_cpus)" ;;
	--pid\ *) _pmudbg_offer_member "$(compgen -G '/proc/[0-9]*' | cut -d/ -f3)" ;;
	--branch-filter\ *)
		_pmudbg_offer_member "any any_call any_ret ind_call ind_jmp cond call call_stack
			abort_tx in_tx no_tx u k"
		;;
	--event\ EVENTS) _pmudbg_offer_member "$(_pmudbg_events)" ;;
	--event\ *) _pmudbg_offer "$(_pmudbg_events)" ;;
	--model\ *)
		# The tool lists the models when it is given one that it does not know.
		_pmudbg_offer "$("$tool" decode --model '?' /dev/null 2>&1 | sed 's/.*: //; s/,//g')"
		;;
	--ignore\ *) _pmudbg_offer_member "$("$tool" doctor --list | cut -d' ' -f1)" ;;
	--on\ *) _pmudbg_offer_member "stuck-pmi unknown-nmi foreign-write" ;;
	--register\ *)
		_pmudbg_offer_member "PERF_GLOBAL_CTRL FIXED_CTR_CTRL PERFEVTSEL PMC FIXED_CTR DEBUGCTL
			PEBS_ENABLE LBR_SELECT LBR_CTL PERF_CNTR_GLOBAL_CTL PERF_CTL PERF_CTR"
		;;
	--fail-on\ *) _pmudbg_offer "info warning error never" ;;
	*\ FILE | *\ DIR) _pmudbg_offer_files ;;
	*\|*) _pmudbg_offer "$(tr '|' ' ' <<<"${1#* }")" ;;
	esac
}

# Where the command to run starts among the words, if it has.
_pmudbg_workload_start() {
	local i

	for ((i = 2; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} != -- ]] || { echo $((i + 1)); return; }
	done
}

_pmudbg() {
	local cur=${COMP_WORDS[COMP_CWORD]} prev=${COMP_WORDS[COMP_CWORD - 1]}
	local tool=${1/#\~/$HOME} command=${COMP_WORDS[1]} help argument start

	COMPREPLY=()
	if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
		_pmudbg_offer "$("$tool" --help 2>/dev/null | awk '/^  [a-z]/ { print $1 }')"
		[[ $cur != -* ]] || _pmudbg_offer "--help --version"
		return
	fi
	help=$("$tool" help "$command" 2>/dev/null) || return 0

	# Bash makes a word of the = in --cpu=1.
	[[ $prev != = ]] || prev=${COMP_WORDS[COMP_CWORD - 2]}
	[[ $cur != = ]] || cur=
	argument=$(_pmudbg_argument_of "$prev")
	start=$(_pmudbg_workload_start)

	if [[ $help == *'[-- COMMAND'* && $start == "$COMP_CWORD" && $cur != */* ]]; then
		mapfile -t COMPREPLY < <(compgen -c -- "$cur")
	elif [[ $start ]]; then
		_pmudbg_offer_files
	elif [[ $argument ]]; then
		_pmudbg_argument "$argument"
	elif [[ $cur == -* || ${help%%$'\n'*} == *'[OPTION]...' ]]; then
		_pmudbg_offer "$(sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p' <<<"$help")"
	elif [[ $command == probe ]]; then
		_pmudbg_offer "$(compgen -G '/sys/bus/event_source/devices/*' | cut -d/ -f6)"
	else
		_pmudbg_offer_files
	fi
}

complete -F _pmudbg pmudbg
