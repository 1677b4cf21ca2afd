local server = require('salstm.server')

-- Neovim only logs a command that it cannot find. The user's own `cmd` is not merged in until this file returns.
vim.schedule(function()
  if vim.lsp.is_enabled('salstm') then
    server.require_command()
  end
end)

---@type vim.lsp.Config
return vim.tbl_extend('error', server.common_config(), {
  cmd = { server.find() },
  filetypes = { 'python', 'c', 'cpp', 'java' },
  root_markers = { '.git', { 'pyproject.toml', 'compile_commands.json', 'pom.xml', 'build.gradle', 'Makefile' } },
  root_dir = function(buffer, start)
    local filetype = vim.bo[buffer].filetype
    local is_cpp = filetype == 'cpp' and not vim.endswith(vim.api.nvim_buf_get_name(buffer), '.h')
    if not is_cpp and not server.wraps(filetype) then
      start(nil) -- which leaves the root to `root_markers`
    end
  end,
})
