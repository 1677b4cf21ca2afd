-- Plugin managers put the repository's root on 'runtimepath', but the Neovim plugin is in a folder of its own.
local plugin = vim.fs.joinpath(vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p:h:h'), 'editor-clients/neovim')
vim.opt.runtimepath:prepend(plugin)
return dofile(vim.fs.joinpath(plugin, 'lua/salstm/init.lua'))
