-- Copy this file to ~/.config/nvim/plugin/. It starts `mdproto lsp` with the first protocol file.
local folders = { "/协作/", "/进度/", "/collab/", "/progress/" }
local config = { name = "mdproto", cmd = { "mdproto", "lsp" } }
local client

local function attach(buffer)
  if vim.lsp.start then
    vim.lsp.start(config, { bufnr = buffer })
  else -- Neovim 0.7, which Debian 12 has
    client = client or vim.lsp.start_client(config)
    vim.lsp.buf_attach_client(buffer, client)
  end
end

vim.api.nvim_create_autocmd("FileType", {
  pattern = "markdown",
  callback = function(event)
    local path = vim.api.nvim_buf_get_name(event.buf)
    for _, folder in ipairs(folders) do
      if path:find(folder, 1, true) then
        return attach(event.buf)
      end
    end
  end,
})
