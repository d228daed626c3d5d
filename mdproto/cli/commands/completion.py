import click


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the script that makes Tab complete commands, ids, roles and states.

    \b
    bash  in ~/.bashrc:    eval "$(mdproto completion bash)"
    zsh   in ~/.zshrc:     eval "$(mdproto completion zsh)"    (after compinit)
    fish  in config.fish:  mdproto completion fish | source
    """
    from click.shell_completion import shell_complete

    shell_complete(ctx.find_root().command, {}, "mdproto", "_MDPROTO_COMPLETE", f"{shell}_source")
