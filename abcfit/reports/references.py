"""The works that a methods paragraph may cite, by the form that the text gives them."""

_REFERENCES = {
    "Beaumont et al., 2002": "Beaumont, M. A., Zhang, W., & Balding, D. J. (2002). Approximate "
    "Bayesian computation in population genetics. Genetics, 162(4), 2025–2035.",
    "Brown & Heathcote, 2008": "Brown, S. D., & Heathcote, A. (2008). The simplest complete model "
    "of choice response time: Linear ballistic accumulation. Cognitive Psychology, 57(3), 153–178.",
    "Cavanagh et al., 2011": "Cavanagh, J. F., Wiecki, T. V., Cohen, M. X., Figueroa, C. M., "
    "Samanta, J., Sherman, S. J., & Frank, M. J. (2011). Subthalamic nucleus stimulation reverses "
    "mediofrontal influence over decision threshold. Nature Neuroscience, 14(11), 1462–1467.",
    "Costello & Watts, 2014": "Costello, F., & Watts, P. (2014). Surprisingly rational: "
    "Probability theory plus noise explains biases in judgment. Psychological Review, 121(3), 463.",
    "Costello & Watts, 2018": "Costello, F., & Watts, P. (2018). Probability theory plus noise: "
    "Descriptive estimation and inferential judgment. Topics in Cognitive Science, 10, 192–208.",
    "Fearnhead & Prangle, 2012": "Fearnhead, P., & Prangle, D. (2012). Constructing summary "
    "statistics for approximate Bayesian computation: Semi-automatic approximate Bayesian "
    "computation. Journal of the Royal Statistical Society: Series B, 74(3), 419–474.",
    "Forstmann et al., 2008": "Forstmann, B. U., Dutilh, G., Brown, S., Neumann, J., von Cramon, "
    "D. Y., Ridderinkhof, K. R., & Wagenmakers, E.-J. (2008). Striatum and pre-SMA facilitate "
    "decision-making under time pressure. Proceedings of the National Academy of Sciences, "
    "105(45), 17538–17542.",
    "Gneiting & Raftery, 2007": "Gneiting, T., & Raftery, A. E. (2007). Strictly proper scoring "
    "rules, prediction, and estimation. Journal of the American Statistical Association, "
    "102(477), 359–378.",
    "Hesterberg, 2015": "Hesterberg, T. C. (2015). What teachers should know about the bootstrap: "
    "Resampling in the undergraduate statistics curriculum. The American Statistician, 69(4), "
    "371–386.",
    "Holm, 1979": "Holm, S. (1979). A simple sequentially rejective multiple test procedure. "
    "Scandinavian Journal of Statistics, 6(2), 65–70.",
    "Huang & Wand, 2013": "Huang, A., & Wand, M. P. (2013). Simple marginally noninformative prior "
    "distributions for covariance matrices. Bayesian Analysis, 8(2), 439–452.",
    "Khaw et al., 2017": "Khaw, M. W., Stevens, L., & Woodford, M. (2017). Discrete adjustment to "
    "a changing environment: Experimental evidence. Journal of Monetary Economics, 91, 88–103.",
    "Khaw et al., 2021": "Khaw, M. W., Stevens, L., & Woodford, M. (2021). Individual differences "
    "in the perception of probability. PLoS Computational Biology, 17(4), e1008871.",
    "Prangle, 2017": "Prangle, D. (2017). Adapting the ABC distance function. Bayesian Analysis, "
    "12(1), 289–309.",
    "Ratcliff & McKoon, 2008": "Ratcliff, R., & McKoon, G. (2008). The diffusion decision model: "
    "Theory and data for two-choice decision tasks. Neural Computation, 20(4), 873–922.",
    "Ratcliff & Rouder, 1998": "Ratcliff, R., & Rouder, J. N. (1998). Modeling response times for "
    "two-choice decisions. Psychological Science, 9(5), 347–356.",
    "Rigoux et al., 2014": "Rigoux, L., Stephan, K. E., Friston, K. J., & Daunizeau, J. (2014). "
    "Bayesian model selection for group studies – revisited. NeuroImage, 84, 971–985.",
    "Robert et al., 2011": "Robert, C. P., Cornuet, J.-M., Marin, J.-M., & Pillai, N. S. (2011). "
    "Lack of confidence in approximate Bayesian computation model choice. Proceedings of the "
    "National Academy of Sciences, 108(37), 15112–15117.",
    "Schälte et al., 2022": "Schälte, Y., Klinger, E., Alamoudi, E., & Hasenauer, J. (2022). "
    "pyABC: Efficient and robust easy-to-use approximate Bayesian computation. Journal of Open "
    "Source Software, 7(74), 4304.",
    "Stephan et al., 2009": "Stephan, K. E., Penny, W. D., Daunizeau, J., Moran, R. J., & Friston, "
    "K. J. (2009). Bayesian model selection for group studies. NeuroImage, 46(4), 1004–1017.",
    "Talts et al., 2018": "Talts, S., Betancourt, M., Simpson, D., Vehtari, A., & Gelman, A. "
    "(2018). Validating Bayesian inference algorithms with simulation-based calibration. "
    "arXiv:1804.06788.",
    "Vehtari et al., 2021": "Vehtari, A., Gelman, A., Simpson, D., Carpenter, B., & Bürkner, P.-C. "
    "(2021). Rank-normalization, folding, and localization: An improved R-hat for assessing "
    "convergence of MCMC. Bayesian Analysis, 16(2), 667–718.",
    "Wald & Wolfowitz, 1948": "Wald, A., & Wolfowitz, J. (1948). Optimum character of the "
    "sequential probability ratio test. The Annals of Mathematical Statistics, 19(3), 326–339.",
    "Zhu et al., 2020": "Zhu, J.-Q., Sanborn, A. N., & Chater, N. (2020). The Bayesian sampler: "
    "Generic Bayesian inference causes incoherence in human probability judgments. Psychological "
    "Review, 127(5), 719–748.",
    "Zhu et al., 2022": "Zhu, J.-Q., León-Villagrá, P., Chater, N., & Sanborn, A. N. (2022). "
    "Understanding the structure of cognitive noise. PLoS Computational Biology, 18(8).",
    "Zhu et al., 2024": "Zhu, J.-Q., Sundh, J., Spicer, J., Chater, N., & Sanborn, A. N. (2024). "
    "The Autocorrelated Bayesian Sampler: A rational process for probability judgments, "
    "estimates, confidence intervals, choices, confidence judgments, and response times. "
    "Psychological Review, 131(2), 456–493.",
}

OF_MODELS = {
    **dict.fromkeys(
        ["abs-anchor", "abs-choice", "abs-estimate", "abs-interval", "abs-judgment"],
        "Zhu et al., 2024",
    ),
    **dict.fromkeys(["delta-rule", "log-odds", "quasi-bayes"], "Khaw et al., 2021"),
    "bayesian-sampler": "Zhu et al., 2020",
    "ddm": "Ratcliff & McKoon, 2008",
    "lba": "Brown & Heathcote, 2008",
    "ptn": "Costello & Watts, 2018; Khaw et al., 2021",
    "ptn-judgment": "Costello & Watts, 2014",
    "sprt": "Wald & Wolfowitz, 1948",
}
"""By the name of a built-in model, without its variant."""

OF_DATA = {
    "cavanagh2011": "Cavanagh et al., 2011",
    "forstmann": "Forstmann et al., 2008",
    "khaw2017": "Khaw et al., 2017",
    "rr98": "Ratcliff & Rouder, 1998",
    "zhu2020": "Zhu et al., 2020",
    "zhu2022": "Zhu et al., 2022",
}


def references_in(text: str) -> list[str]:
    return [reference for citation, reference in _REFERENCES.items() if citation in text]
